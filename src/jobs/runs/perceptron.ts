// The baseline that says whether the graph helps: the job again, with a model that reads no edge.
import { openDataset } from "../../datasets/store/open.js";
import type { GraphData } from "../../engine/graph/data.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { isGraphTask, isLinkTask } from "../../engine/targets/defaults.js";
import { createGraphTask, type GraphTask } from "../../engine/tasks/graph/task.js";
import { createLinkTask, type LinkTask } from "../../engine/tasks/link/task.js";
import { createNodeTask, type NodeTask } from "../../engine/tasks/node/task.js";
import { train } from "../../engine/training/loop.js";
import { perceptronSpec } from "../../planning/baseline.js";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";

/** Evaluation would otherwise gather neighbours that nothing reads. */
function withoutEdges(data: GraphData): GraphData {
  const relations = data.relations.map(({ src, name, dst }) => {
    const offsets = new Float64Array(nodeSet(data, dst).count + 1);
    return { src, name, dst, count: 0, offsets, sources: new Int32Array(), numbers: [], categories: [] };
  });
  return { ...data, relations };
}

/** `jobSteps` are those that the job took. With the job's `earlierParts`, the split is the job's. */
export async function perceptronBaseline(
  job: TrainSpec,
  trainCount: number,
  jobSteps: number,
  context: RunContext,
  earlierParts?: Uint8Array,
): Promise<{ scores?: Scores; warning?: string }> {
  const spec = perceptronSpec(job, trainCount, jobSteps);
  if (!spec) return {};
  if (job.runtime.partitioned)
    return { warning: 'A partitioned job has no "mlp" baseline, since no rank holds all the features.' };
  const [{ graph }, { scratchFolder, signal }] = [openDataset(context.datasetFolder), context];
  let task: GraphTask | LinkTask | NodeTask | undefined;
  try {
    task = isGraphTask(spec.task)
      ? createGraphTask(graph, spec, undefined, { earlierParts })
      : isLinkTask(spec.task)
        ? createLinkTask(graph, spec, scratchFolder, undefined, { earlierParts })
        : createNodeTask(withoutEdges(graph), spec, scratchFolder, undefined, undefined, { earlierParts });
    const { metrics = {}, steps = 0 } = await train(spec, task, task.network.params, {
      signal,
      emit() {},
      progress() {},
    });
    return { scores: { ...(metrics.test ?? metrics.val ?? metrics.train), steps } };
  } catch (error) {
    // The model is trained, and must not be lost over its baseline.
    signal.throwIfAborted();
    return { warning: `There is no "mlp" baseline: ${(error as Error).message}` };
  } finally {
    task?.dispose();
  }
}
