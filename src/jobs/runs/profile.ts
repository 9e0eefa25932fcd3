import path from "node:path";
import { openDataset } from "../../datasets/store/open.js";
import { backend } from "../../engine/backends/active.js";
import { hostBlock } from "../../engine/graph/block.js";
import { drawableGraph } from "../../engine/graph/drawable.js";
import { partitionGraph } from "../../engine/graph/partition/partition.js";
import { nodeSet, wholeGraph } from "../../engine/graph/whole.js";
import { batchFault, type Reference } from "../../engine/profiling/check.js";
import { batchJson } from "../../engine/profiling/dump.js";
import { profile } from "../../engine/profiling/loop.js";
import { seedRows } from "../../engine/profiling/seeds.js";
import { nodeBatches } from "../../engine/tasks/node/batches.js";
import type { Batch } from "../../engine/tasks/task.js";
import { Pacer } from "../../engine/training/pacer.js";
import { profileLayers } from "../../spec/defaults/profile.js";
import type { ProfileSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import { outputFile, type RunContext, type RunProduct } from "./context.js";
import { partitionFolder, partitionResult } from "./partition.js";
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
  const { graph, ids } = openDataset(context.datasetFolder);
  const { sampler, seed } = spec;
  const { nodeType, target = [] } = spec.task;
  const trainRows = seedRows(nodeSet(graph, nodeType), [target].flat());
  const { device } = backend();
  device?.place(wholeGraph(graph), 0);
  const parting =
    sampler.kind === "gas" ? partitionGraph(wholeGraph(graph), sampler.parts, partitionFolder(context)) : undefined;
  const sample = nodeBatches(
    graph,
    { nodeType, trainRows, sampler, layers: profileLayers(sampler), seed, parting },
    device,
  );
  const idOf: Reference["idOf"] = (type, row) => ids(type).idOf(row);
  const reference = spec.check && {
    stored: wholeGraph(graph),
    drawable: drawableGraph(graph, sampler, seed),
    sampler,
    idOf,
  };
  const dump = spec.dump > 0 ? new LineFile(path.join(context.outputFolder, outputFile("jsonl"))) : undefined;

  async function inspect({ items, blocks: drawn }: Batch, step: number): Promise<void> {
    const blocks = reference || step <= spec.dump ? drawn.map(hostBlock) : [];
    device?.release(drawn);
    // Under gas, one block serves every layer, and its destinations are whole parts.
    const own = parting && blocks[0]?.nodes[nodeType];
    const seeds = own?.ids?.subarray(0, own.destinations) ?? items;
    const fault = reference && batchFault({ [nodeType]: seeds }, own ? blocks.slice(0, 1) : blocks, reference);
    if (fault) {
      const advice = "The sampler is at fault: choose another, and report this job's spec.";
      throw new Problem(500, "check-failed", `Batch ${step} failed its check: ${fault}. ${advice}`);
    }
    if (dump && step <= spec.dump) await writeLine(dump, batchJson(items, blocks, nodeType, idOf), context.signal);
  }

  try {
    const result = await profile(
      spec,
      { itemCount: parting?.parts ?? trainRows.length, sample },
      { ...context, inspect },
    );
    return {
      result: { ...result, ...partitionResult(parting), ...(dump && { rows: Math.min(spec.dump, result.steps ?? 0) }) },
    };
  } finally {
    dump?.close();
  }
}
