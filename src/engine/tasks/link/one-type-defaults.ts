// The default for untimed links within one type: the `neighbors` decoder, and a linear model where nodes have many inputs.
//
// Many inputs tell nodes apart by themselves. A wide linear map of them, spread over the graph, keeps what they have in
// common, where layers with weights and activations learn the training links by heart.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import { tableWidth } from "../../../spec/encodings.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import { edgeTotal, nodeTotal } from "../../../spec/sums.js";
import { drawsEdges } from "../../samplers/defaults.js";
import { type EdgeFacts, resolveEdgeColumns, takesNewDefaults } from "../edge-defaults.js";
import { resolveFeatures } from "../feature-defaults.js";
import type { LinkSpec } from "./options.js";

const MANY_INPUTS = 128;
const LINEAR_MODEL = { kind: "lightgcn", layers: 3, hidden: 256, dropout: 0.5, dropInput: true };
const TEMPERATURE = 0.25;
/** Up to here, a step of that model on the whole graph takes less than 1 GB. */
const WHOLE = { nodes: 50_000, edges: 2_000_000 };

type Facts = EdgeFacts & { task: LinkSpec };

/** A request for what only other models have, or for a sampler that suits them, keeps their default. */
function suitsLinearModel(request: TrainRequest, facts: Facts): boolean {
  const { report, task } = facts;
  const asksForOthers = Object.keys(request.model ?? {}).some((option) => !(option in LINEAR_MODEL));
  if (asksForOthers || task.loss === "bce" || drawsEdges(request.sampler) || request.runtime?.partitioned) return false;
  if (nodeTotal(report) > WHOLE.nodes || edgeTotal(report) > WHOLE.edges) return false;
  // Its layers have no weights to read the edges' columns with.
  if (resolveEdgeColumns(request, facts)?.length) return false;
  const features = resolveFeatures(request.features, report, task);
  const read = new Set(features.columns);
  const columns = findNodeType(report, task.nodeType, "/task/relation").columns.filter(({ name }) => read.has(name));
  return tableWidth(columns, features) >= MANY_INPUTS;
}

/** The request with these settings wherever it has none, if they apply. */
export function withOneTypeDefaults(request: TrainRequest, facts: Facts): TrainRequest {
  const [src, , dst] = facts.task.relation;
  if (src !== dst || !takesNewDefaults(request) || request.model?.kind) return request;
  const task = { decoder: "neighbors", ...request.task };
  if (!suitsLinearModel(request, facts)) return { ...request, task };
  return {
    ...request,
    task: { temperature: TEMPERATURE, ...task },
    model: { ...LINEAR_MODEL, ...request.model },
    sampler: { kind: "full", ...request.sampler },
  };
}
