// Chooses a sampler for a request that names none, and settles its options.
import { isTyped, typesInWords } from "../../spec/defaults/typed.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerRequest, SamplerSpec } from "../../spec/requests/sampler.js";
import { nodeTotal } from "../../spec/sums.js";
import type { BatchFacts, SamplerFacts } from "./kind.js";
import { partCount, samplerKind } from "./kinds.js";
import { givenOptions, impliedSampler, refuseForeignOptions } from "./options.js";
import { BATCH_SIZE, isSmall } from "./sizes.js";

export const FANOUT = 10;
/** LABOR saves nodes where a seed has this many edges for each that it draws, */
const DENSE = 3;
/** and a batch draws this share of the graph, so that its seeds have neighbours in common. */
const CROWDED = 0.05;
/** Past this many layers, drawn neighbourhoods cover most of a graph. */
export const SHALLOW = 4;

/** The number of layers that the request implies, if any. */
export const layersOf = (request?: SamplerRequest): number | undefined =>
  (request?.fanouts ?? request?.budgets)?.length;

/** Whether the request names a sampler that draws edges, or an option that only such samplers read. */
export function drawsEdges(request: SamplerRequest = {}): boolean {
  const kind = impliedSampler(request);
  if (kind) return samplerKind({ kind }).blocks === "drawn";
  return request.dropLast === true || givenOptions(request).length > 0;
}

/** The default depths of a model under this sampler. Drawn neighbourhoods grow with each layer, so they stay shallow. */
export function depthsOf(request?: SamplerRequest): { layers: number; deepLayers: number } {
  const layers = layersOf(request);
  return { layers: layers ?? 2, deepLayers: layers ?? (drawsEdges(request) ? 2 : 10) };
}

function sharingPays(fanouts: number[], seeds: number, report: DatasetReport): boolean {
  const degree = Math.max(0, ...report.relations.map(({ inDegree }) => inDegree.mean));
  const drawn = fanouts.reduce((product, fanout) => product * fanout, seeds);
  return fanouts.every((fanout) => fanout > 0 && degree >= DENSE * fanout) && drawn >= CROWDED * nodeTotal(report);
}

/** For a request that implies none. */
function chooseKind(request: SamplerRequest, { edgeless, layers, report, fanouts, seeds }: BatchFacts): string {
  if (request.budgets && !request.fanouts) return "poisson-ladies";
  if (layers > SHALLOW && !edgeless && !drawsEdges(request)) {
    if (isSmall(report)) return "full";
    if (!isTyped(report)) return "gas";
  }
  // Weights mean something else to each kind, so the graph's shape must not decide between them.
  return request.prob === undefined && sharingPays(fanouts, seeds, report) ? "labor" : "neighbor";
}

function checkOptions(request: SamplerRequest, kind: string, layers: number): void {
  refuseForeignOptions(kind, request);
  for (const option of ["fanouts", "budgets"] as const) {
    const count = request[option]?.length ?? layers;
    if (count === layers) continue;
    const detail = `sampler.${option} has ${count} entries and the model ${layers} layers. Give one for each layer.`;
    throw unworkable(`${option}-mismatch`, `/sampler/${option}`, detail);
  }
  if (request.prob !== undefined && request.mask !== undefined) {
    const detail = "sampler.prob and sampler.mask are both set. Keep one: a weight of zero in prob masks its edge.";
    throw unworkable("conflicting-options", "/sampler/mask", detail);
  }
}

function checkEdgeColumn(option: "prob" | "mask", name: string, { relations }: DatasetReport): void {
  const pointer = `/sampler/${option}`;
  const columns = relations.flatMap((relation) => relation.columns);
  const named = columns.filter((column) => column.name === name);
  if (named.length === 0) {
    const names = columns.map((column) => column.name);
    const nearest = nearestName(name, names);
    const advice = nearest ? `Did you mean "${nearest}"?` : `Upload edges with one, or remove sampler.${option}.`;
    throw unworkable("unknown-column", pointer, `The edges have no column "${name}". ${advice}`);
  }
  for (const { type, missing } of named) {
    if (type !== "number") {
      const detail = `The edge column "${name}" is a ${type}. Name one that holds a single number for each edge.`;
      throw unworkable("invalid-edge-weight", pointer, detail);
    }
    if (missing > 0) {
      const detail = `The edge column "${name}" is blank for ${missing} of the edges. Fill it in; 0 means never drawn.`;
      throw unworkable("invalid-edge-weight", pointer, detail);
    }
  }
}

function checkTakesGraph(kind: string, report: DatasetReport): void {
  const reason = samplerKind({ kind }).refuses?.typedGraphs;
  if (!reason || !isTyped(report)) return;
  const detail = `The "${kind}" sampler ${reason}, and this one has ${typesInWords(report)}.`;
  throw unworkable("several-node-types", "/sampler/kind", `${detail} Set sampler.kind to "neighbor" or "full".`);
}

/** For a task on links. */
export function checkDrawsLinks(request: SamplerRequest): void {
  const kind = impliedSampler(request);
  const reason = kind && samplerKind({ kind }).refuses?.links;
  if (!reason) return;
  const detail = `The ${kind} sampler ${reason}. Set sampler.kind to "neighbor", "labor" or "full".`;
  throw unworkable("inapplicable-option", "/sampler/kind", detail);
}

export function resolveSampler(request: SamplerRequest = {}, facts: SamplerFacts): SamplerSpec {
  const { layers, trainCount, report } = facts;
  const fanout = facts.edgeless && !request.kind ? 0 : FANOUT;
  const { fanouts = Array<number>(layers).fill(fanout), batchSize = BATCH_SIZE } = request;
  const batch = { ...facts, fanouts, seeds: Math.min(batchSize, trainCount) };
  const kind = impliedSampler(request) ?? chooseKind(request, batch);
  checkOptions(request, kind, layers);
  if (request.order && !facts.orders?.includes(request.order)) {
    const detail = `sampler.order "${request.order}" needs examples that are read as of their times. Remove it, or see task.asOf.`;
    throw unworkable("inapplicable-option", "/sampler/order", detail);
  }
  checkTakesGraph(kind, report);
  for (const option of ["prob", "mask"] as const) {
    const values = request[option];
    if (typeof values === "string") checkEdgeColumn(option, values, report);
  }
  // A short batch would mislead the vertex limit's estimate.
  const dropLast = request.vertexLimit !== undefined;
  return { kind, batchSize, dropLast, ...request, ...samplerKind({ kind }).defaults(request, batch) };
}

/** Says where the spec departs from what was asked. */
export const samplerWarnings = (request: SamplerRequest = {}, spec: SamplerSpec): string[] =>
  samplerKind(spec).warnings?.(request, spec) ?? [];

/** Where batches are of parts this is an upper bound: one without training nodes is skipped. */
export function batchesPerEpoch(sampler: SamplerSpec, seeds: number): number {
  const batches = (partCount(sampler) ?? seeds) / sampler.batchSize;
  return Math.max(1, sampler.dropLast ? Math.floor(batches) : Math.ceil(batches));
}
