// What a job holds for each of the whole graph's edges, besides the mapped graph.
import type { TrainSpec } from "../../spec/job-spec.js";

const WEIGHING = ["gcn", "gat", "appnp", "gcnii", "gin"];

/** A source and a weight, for exact inference. */
export const weighedEdgeBytes = ({ kind }: TrainSpec["model"]): number => (WEIGHING.includes(kind) ? 8 : 0);

/** Under `full` the backward pass reverses them too; under `gas` only a batch is ever weighed. */
export function trainingEdgeBytes({ model, sampler }: TrainSpec): number {
  if (sampler.kind === "gas") return 0;
  return weighedEdgeBytes(model) + (sampler.kind === "full" && model.kind !== "mlp" ? 8 : 0);
}

/** METIS's peak on products-tenth. A graph without communities takes up to four times as much. */
export const PARTITIONING_EDGE_BYTES = 30;
