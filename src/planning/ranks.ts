// What can run on several ranks, or on a partitioned graph.

import { samplerKind } from "../engine/samplers/kinds.js";
import { taskOf } from "../engine/tasks/table.js";
import { isDistributed } from "../spec/defaults/runtime.js";
import type { ProfileSpec, SamplerSpec, TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import { nodeTotal } from "../spec/sums.js";

export const runsOnRanks = (sampler: SamplerSpec): boolean => !samplerKind(sampler).refuses?.ranks;

/** Throws for what cannot run so, and returns warnings. */
export function checkRanks({ task, runtime, sampler }: TrainSpec | ProfileSpec, report: DatasetReport): string[] {
  const { sampling } = taskOf(task);
  const { ranks = 1, partitioned = false, samplerWorkers } = runtime;
  const refuse = (pointer: string, detail: string): Error => unworkable("not-on-ranks", pointer, detail);
  if (!isDistributed(runtime)) return [];
  if (partitioned && !sampling)
    throw refuse(
      "/runtime/partitioned",
      "Molecules have no edges between them, and each rank reads only its batches'. Remove runtime.partitioned.",
    );
  const kind = samplerKind(sampler);
  if (sampling && kind.refuses?.ranks) {
    const detail = `The "${sampler.kind}" sampler cannot run on several ranks: it ${kind.refuses.ranks}.`;
    throw refuse("/sampler/kind", `${detail} Set sampler.kind to "neighbor" or "labor".`);
  }
  const kindWarnings = kind.checkRanks?.(sampler, partitioned) ?? [];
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
    ...kindWarnings,
    ...(sampler.vertexLimit
      ? ["vertexLimit counts a node once for each rank that reads it, so the batch size depends on their number."]
      : []),
    ...(partitioned && samplerWorkers ? ["Partitioned ranks sample together, so samplerWorkers has no effect."] : []),
  ];
}
