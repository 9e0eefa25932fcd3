// How the gas sampler cuts a graph into parts, and how many of them make a batch.

import { isTyped, typesInWords } from "../../spec/defaults/typed.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { GasSpec, SamplerRequest, SamplerSpec } from "../../spec/requests/sampler.js";
import { edgeTotal, nodeTotal } from "../../spec/sums.js";

const PART_NODES = 2000;
const FEWEST_PARTS = 8;
const SMALL_GRAPH_STEPS = 4;
const SMALL = { nodes: 20_000, edges: 1_000_000 };

export const GAS_OPTIONS = ["parts", "poolSize", "bufferSize"] as const;

/** Whether a step on the whole graph is cheap, even for a deep model. */
export const isSmall = (report: DatasetReport): boolean =>
  nodeTotal(report) <= SMALL.nodes && edgeTotal(report) <= SMALL.edges;

export const asksForGas = (request: SamplerRequest): boolean =>
  request.kind ? request.kind === "gas" : GAS_OPTIONS.some((option) => request[option] !== undefined);

function checkGas(request: SamplerRequest, report: DatasetReport): void {
  if (isTyped(report)) {
    const reason = `The "gas" sampler partitions graphs of one node type and one relation, and this one has ${typesInWords(report)}.`;
    throw unworkable("several-node-types", "/sampler/kind", `${reason} Set sampler.kind to "neighbor" or "full".`);
  }
  if (request.dropLast) {
    const detail = 'sampler.dropLast does not apply to the "gas" sampler, whose epoch visits every part. Remove it.';
    throw unworkable("inapplicable-option", "/sampler/dropLast", detail);
  }
}

export function resolveGas(request: SamplerRequest, trainCount: number, report: DatasetReport): GasSpec {
  checkGas(request, report);
  const nodes = nodeTotal(report);
  const parts = Math.min(nodes, request.parts ?? Math.max(FEWEST_PARTS, Math.round(nodes / PART_NODES)));
  let batchSize = request.batchSize ?? (isSmall(report) ? Math.ceil(parts / SMALL_GRAPH_STEPS) : 1);
  // A request that did not ask for gas counted its batch in seeds.
  if (request.batchSize && !asksForGas(request)) batchSize = Math.ceil((batchSize * parts) / trainCount);
  return { ...request, kind: "gas", parts, batchSize: Math.min(batchSize, parts), dropLast: false };
}

/** Says where the spec departs from what was asked. */
export function gasWarnings(request: SamplerRequest = {}, spec: SamplerSpec): string[] {
  if (spec.kind !== "gas") return [];
  if (request.parts !== undefined && request.parts > spec.parts) {
    return [`sampler.parts is ${request.parts} and the graph has ${spec.parts} nodes, so each node is a part.`];
  }
  if (request.batchSize === undefined || asksForGas(request)) return [];
  const change = `its batch of ${request.batchSize} seeds became ${spec.batchSize} of ${spec.parts} parts`;
  return [`The model is deep, so it gets the "gas" sampler, and ${change}. Set sampler.kind to choose for yourself.`];
}

/** For a task on links. */
export function refuseGas(request: SamplerRequest): void {
  if (request.kind === "gas" || asksForGas(request)) {
    const detail = 'The gas sampler takes node tasks only. Set sampler.kind to "neighbor", "labor" or "full".';
    throw unworkable("inapplicable-option", "/sampler/kind", detail);
  }
}
