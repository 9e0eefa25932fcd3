import { type Readers, refuseUnread } from "../../spec/defaults/options.js";
import { isTyped } from "../../spec/defaults/typed.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerKind, SamplerRequest, SamplerSpec } from "../../spec/requests/sampler.js";
import { nodeTotal } from "../../spec/sums.js";
import { asksForGas, GAS_OPTIONS, isSmall, resolveGas } from "./gas-defaults.js";

export const BATCH_SIZE = 1024;
export const FANOUT = 10;
/** LADIES' published budgets for a batch of 1,024, output layer first. Each deeper layer gets the first once more. */
const BUDGETS = [5000, 11_000, 16_000];
/** LABOR saves nodes where a seed has this many edges for each that it draws, */
const DENSE = 3;
/** and a batch draws this share of the graph, so that its seeds have neighbours in common. */
const CROWDED = 0.05;
/** Past this many layers, drawn neighbourhoods cover most of a graph. */
const SHALLOW = 4;

const LABOR_OPTIONS = ["importanceSampling", "layerDependency", "batchDependency"] as const;
const DRAWING: SamplerKind[] = ["neighbor", "labor", "ladies", "poisson-ladies"];

export const SAMPLER_READERS: Readers<SamplerRequest, SamplerKind> = [
  ["fanouts", ["neighbor", "labor"]],
  ["budgets", ["ladies", "poisson-ladies"]],
  ...LABOR_OPTIONS.map((option): [keyof SamplerRequest, SamplerKind[]] => [option, ["labor"]]),
  ["vertexLimit", ["neighbor", "labor"]],
  ["prob", DRAWING],
  ["mask", DRAWING],
  ...GAS_OPTIONS.map((option): [keyof SamplerRequest, SamplerKind[]] => [option, ["gas"]]),
];

export interface SamplerFacts {
  /** The model reads no edge. */
  edgeless?: boolean;
  layers: number;
  trainCount: number;
  report: DatasetReport;
}

/** The number of layers that the request implies, if any. */
export const layersOf = (request?: SamplerRequest): number | undefined =>
  (request?.fanouts ?? request?.budgets)?.length;

/** Whether the request names a sampler that draws edges, or an option that only such samplers read. */
export function drawsEdges(request: SamplerRequest = {}): boolean {
  if (request.kind) return DRAWING.includes(request.kind);
  if (asksForGas(request)) return false;
  return request.dropLast === true || SAMPLER_READERS.some(([option]) => request[option] !== undefined);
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

function chooseKind(request: SamplerRequest, fanouts: number[], seeds: number, facts: SamplerFacts): SamplerKind {
  const { edgeless, layers, report } = facts;
  if (asksForGas(request)) return "gas";
  if (LABOR_OPTIONS.some((option) => request[option] !== undefined)) return "labor";
  if (request.budgets && !request.fanouts) return "poisson-ladies";
  if (layers > SHALLOW && !edgeless && !drawsEdges(request)) {
    if (isSmall(report)) return "full";
    if (!isTyped(report)) return "gas";
  }
  // Weights mean something else to each kind, so the graph's shape must not decide between them.
  return request.prob === undefined && sharingPays(fanouts, seeds, report) ? "labor" : "neighbor";
}

function checkOptions(request: SamplerRequest, kind: SamplerKind, layers: number): void {
  refuseUnread("sampler", SAMPLER_READERS, request, kind);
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

function defaultBudgets(layers: number, seeds: number): number[] {
  const published = (hop: number): number => BUDGETS[hop] ?? published(hop - 1) + BUDGETS[0];
  const scaled = (hop: number): number => Math.min(2 ** 31 - 1, Math.ceil((published(hop) * seeds) / BATCH_SIZE));
  return Array.from({ length: layers }, (_, layer) => scaled(layers - 1 - layer));
}

export function resolveSampler(request: SamplerRequest = {}, facts: SamplerFacts): SamplerSpec {
  const { layers, trainCount, report } = facts;
  const fanout = facts.edgeless && !request.kind ? 0 : FANOUT;
  const { fanouts = Array<number>(layers).fill(fanout), batchSize = BATCH_SIZE } = request;
  const seeds = Math.min(batchSize, trainCount);
  const kind = request.kind ?? chooseKind(request, fanouts, seeds, facts);
  checkOptions(request, kind, layers);
  for (const option of ["prob", "mask"] as const) {
    const values = request[option];
    if (typeof values === "string") checkEdgeColumn(option, values, report);
  }

  // A short batch would mislead the vertex limit's estimate.
  const given = { kind, batchSize, dropLast: request.vertexLimit !== undefined, ...request };
  switch (kind) {
    case "neighbor":
      return { ...given, kind, fanouts };
    case "labor": {
      const { importanceSampling = 0, layerDependency = false, batchDependency = 1 } = request;
      return { ...given, kind, fanouts, importanceSampling, layerDependency, batchDependency };
    }
    case "gas":
      return resolveGas(request, trainCount, report);
    case "full":
      return { ...given, kind, batchSize: request.batchSize ?? trainCount };
    default:
      return { ...given, kind, budgets: request.budgets ?? defaultBudgets(layers, seeds) };
  }
}

/** Under gas this is an upper bound: a batch without training nodes is skipped. */
export function batchesPerEpoch(sampler: SamplerSpec, seeds: number): number {
  const batches = (sampler.kind === "gas" ? sampler.parts : seeds) / sampler.batchSize;
  return Math.max(1, sampler.dropLast ? Math.floor(batches) : Math.ceil(batches));
}
