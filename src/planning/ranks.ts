// What can run on several ranks, or on a partitioned graph.
import type { SamplerSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import type { SamplerKind } from "../spec/requests/sampler.js";
import type { RuntimeRequest } from "../spec/requests/training.js";
import { nodeTotal } from "../spec/sums.js";

const LAYERWISE = "draws each layer for the whole batch at once, so a share of the batch would get other edges";
const UNSHARED: Partial<Record<SamplerKind, string>> = {
  gas: "keeps histories that each step reads and writes, in one process",
  full: "computes the whole graph in every step, which each rank would only repeat",
  ladies: LAYERWISE,
  "poisson-ladies": LAYERWISE,
};

export const isDistributed = ({ ranks = 1, partitioned = false }: RuntimeRequest = {}): boolean =>
  ranks > 1 || partitioned;

export const runsOnRanks = (kind: SamplerKind): boolean => !UNSHARED[kind];

/** Throws for what cannot run so, and returns warnings. */
export function checkRanks(runtime: RuntimeRequest, sampler: SamplerSpec, report: DatasetReport): string[] {
  const { ranks = 1, partitioned, samplerWorkers } = runtime;
  const refuse = (pointer: string, detail: string): Error => unworkable("not-on-ranks", pointer, detail);
  if (!isDistributed(runtime)) return [];
  if (partitioned && report.molecules)
    throw refuse(
      "/runtime/partitioned",
      "Molecules have no edges between them, and each rank reads only its batches'. Remove runtime.partitioned.",
    );
  if (!report.molecules && !runsOnRanks(sampler.kind)) {
    const detail = `The "${sampler.kind}" sampler cannot run on several ranks: it ${UNSHARED[sampler.kind]}.`;
    throw refuse("/sampler/kind", `${detail} Set sampler.kind to "neighbor" or "labor".`);
  }
  if (partitioned && sampler.importanceSampling) {
    const detail = "LABOR's importance sampling needs all of a layer's edges in one process.";
    throw refuse("/sampler/importanceSampling", `${detail} Set it to 0, or remove runtime.partitioned.`);
  }
  if (partitioned && nodeTotal(report) < ranks)
    throw refuse(
      "/runtime/ranks",
      `${nodeTotal(report)} nodes cannot be cut into ${ranks} parts. Lower runtime.ranks.`,
    );
  return [
    ...(sampler.batchSize < ranks
      ? [
          `A batch of ${sampler.batchSize} leaves some of the ${ranks} ranks idle: batchSize counts all the ranks' items.`,
        ]
      : []),
    ...(sampler.importanceSampling
      ? ["Each rank fits LABOR's importance to its own share, so the edges depend on the number of ranks."]
      : []),
    ...(sampler.vertexLimit
      ? ["vertexLimit counts a node once for each rank that reads it, so the batch size depends on their number."]
      : []),
    ...(partitioned && samplerWorkers ? ["Partitioned ranks sample together, so samplerWorkers has no effect."] : []),
  ];
}
