// The default for untimed links between two types, such as users and items: LightGCN over learned embeddings and the
// nodes' columns, in a few large steps whose negatives cover the catalogue.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { DatasetReport, RelationReport } from "../../../spec/report.js";
import type { SamplerRequest } from "../../../spec/requests/sampler.js";
import { edgeTotal, nodeTotal } from "../../../spec/sums.js";
import { passesEmbeddings } from "../../models/create.js";
import { takes } from "../../models/options.js";
import { drawsEdges, layersOf } from "../../samplers/defaults.js";
import { readsWholeGraph } from "../../samplers/kinds.js";
import type { LinkRequest } from "./options.js";
import { MOST_GROUPS } from "./options.js";

const KIND = "lightgcn";
const LAYERS = 2;
const WIDTH = 64;
const TEMPERATURE = 0.1;
/** Up to here a step on the whole graph takes a few GB, and an epoch of them is far cheaper than a sampled one. */
const WHOLE = { nodes: 500_000, edges: 30_000_000 };
/** In an epoch. A batch's own links are hidden from it, so fewer batches would leave it too little to read. */
const BATCHES = 8;
const SAMPLED_BATCH = 8192;
const SCHEDULES = {
  whole: { learningRate: 0.1, epochs: 25, patience: 8 },
  sampled: { learningRate: 0.1, epochs: 15, patience: 4 },
};
/** For each source. Few sources afford more. */
const NEGATIVES = { usual: 512, few: 1024 };
const FEW_SOURCES = 8192;

interface Facts {
  report: DatasetReport;
  relation: RelationReport;
  trainCount: number;
}

/** A request that names no kind, but what only other kinds have or were tuned for, keeps their default. */
function takesRecipe({ preset, model = {}, task, features }: TrainRequest): boolean {
  if (preset) return false;
  if (model.kind) return passesEmbeddings({ kind: model.kind });
  const fits = Object.entries(model).every(([option, value]) => takes(KIND, option, value));
  return fits && task?.loss !== "bce" && !features?.edgeColumns?.length;
}

function samplerFor(
  request: SamplerRequest = {},
  { report, trainCount }: Facts,
): SamplerRequest & { batchSize: number } {
  const batchSize = Math.ceil(trainCount / BATCHES);
  const fits = nodeTotal(report) <= WHOLE.nodes && edgeTotal(report) <= WHOLE.edges;
  if (readsWholeGraph(request) || (fits && !drawsEdges(request))) return { kind: "full", batchSize, ...request };
  return { batchSize: Math.min(batchSize, SAMPLED_BATCH), ...request };
}

/** `reach` is how many destinations a step's negatives are to number. */
function taskFor(request: LinkRequest = {}, sources: number, reach: number): LinkRequest {
  if (request.loss === "bce") return { decoder: "neighbors", ...request };
  const task: LinkRequest = { decoder: "neighbors", temperature: TEMPERATURE, ...request };
  const usual = Math.min(reach, NEGATIVES[sources <= FEW_SOURCES ? "few" : "usual"]);
  const { sharedNegatives = request.negatives ? 0 : usual } = request;
  if (sharedNegatives === 0) return task;
  const negativeGroups = Math.min(Math.ceil(reach / sharedNegatives), sources, MOST_GROUPS);
  return { sharedNegatives, negativeGroups, ...task };
}

/** Every type learns an embedding, beside any columns. The layers have no weights to read the edges' columns with. */
function featuresFor(
  request: TrainRequest["features"],
  embedding: number,
  { report, relation }: Facts,
): TrainRequest["features"] {
  const others = report.nodeTypes.filter(({ name }) => name !== relation.src);
  const types = Object.fromEntries(others.map(({ name }) => [name, { embedding, ...request?.types?.[name] }]));
  return { embedding, edgeColumns: [], ...request, types: { ...request?.types, ...types } };
}

/** The request with the recipe's settings wherever it has none, if the recipe applies. */
export function withTwoTypeDefaults(request: TrainRequest, facts: Facts): TrainRequest {
  const { report, relation } = facts;
  if (!takesRecipe(request)) return request;
  const [sources, destinations] = [relation.src, relation.dst].map(
    (type) => findNodeType(report, type, "/task/relation").count,
  );
  const sampler = samplerFor(request.sampler, facts);
  const isWhole = readsWholeGraph(sampler);
  const { learningRate, epochs, patience } = SCHEDULES[isWhole ? "whole" : "sampled"];
  const model = { kind: KIND, layers: layersOf(request.sampler) ?? LAYERS, hidden: WIDTH, ...request.model };
  const asked = request.stop ?? {};
  const isLimited = [asked.epochs, asked.steps, asked.seconds].some((limit) => limit !== undefined);
  const stop = { ...(!isLimited && { epochs }), patience, ...asked };
  const schedule = (stop.epochs ?? stop.steps) === undefined ? "constant" : "cosine";
  return {
    ...request,
    task: taskFor(request.task, sources, isWhole ? destinations : Math.min(destinations, sampler.batchSize)),
    features: request.from ? request.features : featuresFor(request.features, model.hidden, facts),
    model,
    sampler,
    optimizer: { ...(request.optimizer?.kind !== "sgd" && { learningRate }), schedule, ...request.optimizer },
    stop,
  };
}
