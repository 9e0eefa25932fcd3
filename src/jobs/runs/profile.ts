import path from "node:path";
import { openDataset } from "../../datasets/store/open.js";
import { hostBlock } from "../../engine/graph/block.js";
import { wholeGraph } from "../../engine/graph/whole.js";
import { batchJson } from "../../engine/profiling/dump.js";
import { profile } from "../../engine/profiling/loop.js";
import { gatherValues } from "../../engine/ranks/ranks.js";
import { partitionResult } from "../../engine/tasks/networks.js";
import { samplingOf } from "../../engine/tasks/table.js";
import type { Batch } from "../../engine/tasks/task.js";
import { backend } from "../../engine/tensor/active.js";
import { Pacer } from "../../engine/training/pacer.js";
import { profileLayers } from "../../planning/profile.js";
import type { ProfileSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import { outputFile, type RunContext, type RunProduct } from "./context.js";
import { joinProcessGroup, partitionFolder } from "./process-group.js";
import { writeSplit } from "./split-file.js";
import { LineFile } from "./text-file.js";

const PIECES_AT_ONCE = 10_000;

async function writeLine(file: LineFile, pieces: Iterable<string>, signal: AbortSignal): Promise<void> {
  const pacer = new Pacer();
  let written = 0;
  for (const piece of pieces) {
    file.write(piece);
    if (++written % PIECES_AT_ONCE > 0) continue;
    await pacer.breathe();
    signal.throwIfAborted();
  }
  file.write("\n");
}

export async function runProfile(spec: ProfileSpec, context: RunContext): Promise<RunProduct> {
  const dataset = openDataset(context.datasetFolder, context.nodeTimes);
  const { device } = backend();
  const group = joinProcessGroup(dataset.graph, spec.runtime, context);
  const { ranks, shard } = group;
  if (!shard) device?.place(wholeGraph(dataset.graph), 0);
  const layers = profileLayers(spec.sampler);
  const profiled = samplingOf(spec.task).openProfile(spec, {
    dataset,
    partitionFolder: partitionFolder(context),
    group,
    layers,
    device,
  });
  if (profiled.splitTable && ranks.rank === 0) writeSplit(context.outputFolder, profiled.splitTable());
  const idOf = (type: string, row: number): string => dataset.ids(type).idOf(row);
  const faultOf = spec.check ? profiled.checker() : undefined;
  const dump = spec.dump > 0 ? new LineFile(path.join(context.outputFolder, outputFile("jsonl"))) : undefined;

  async function inspect(batch: Batch, step: number): Promise<void> {
    const blocks = faultOf || step <= spec.dump ? batch.blocks.map(hostBlock) : [];
    device?.release(batch.blocks);
    const fault = faultOf?.(batch, blocks);
    if (fault) {
      const advice = "The sampler is at fault: choose another, and report this job's spec.";
      throw new Problem(500, "check-failed", `Batch ${step} failed its check: ${fault}. ${advice}`);
    }
    if (!dump || step > spec.dump) return;
    const pieces = batchJson(profiled.listsOf(batch), blocks, idOf, ranks.size > 1 ? ranks.rank : undefined);
    const lines = ranks.size > 1 ? gatherValues(ranks, [...pieces]) : [pieces];
    for (const line of ranks.rank === 0 ? lines : []) await writeLine(dump, line, context.signal);
  }

  try {
    const result = await profile(spec, profiled, { ...context, inspect, localItems: profiled.localItems });
    return {
      result: {
        ...result,
        ...profiled.result,
        ...partitionResult(shard?.book.partition),
        ...(dump && { rows: ranks.size * Math.min(spec.dump, result.steps ?? 0) }),
      },
    };
  } finally {
    dump?.close();
  }
}
