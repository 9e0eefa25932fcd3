// The baseline that says whether the graph helps: the job again, with a model that reads no edge.
import { openDataset } from "../../datasets/store/open.js";
import type { GraphData } from "../../engine/graph/data.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { createGraphTask, type GraphTask } from "../../engine/tasks/graph/task.js";
import { createLinkTask, type LinkTask } from "../../engine/tasks/link/task.js";
import { createNodeTask, type NodeTask } from "../../engine/tasks/node/task.js";
import { train } from "../../engine/training/loop.js";
import { now } from "../../engine/training/tallies.js";
import { perceptronSpec } from "../../spec/defaults/baseline.js";
import { isGraphTask, isLinkTask } from "../../spec/defaults/task.js";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";

/** Of the time that it may take, for its steps. The rest is for setting up and scoring. */
const TRAINING_SHARE = 0.8;

/** Evaluation would otherwise gather neighbours that nothing reads. */
function withoutEdges(data: GraphData): GraphData {
  const relations = data.relations.map(({ src, name, dst }) => {
    const offsets = new Float64Array(nodeSet(data, dst).count + 1);
    return { src, name, dst, count: 0, offsets, sources: new Int32Array(), numbers: [], categories: [] };
  });
  return { ...data, relations };
}

/** It trains for what is left of `seconds` once it is set up, and always for one step. */
export async function perceptronBaseline(
  job: TrainSpec,
  trainCount: number,
  seconds: number,
  context: RunContext,
): Promise<{ scores?: Scores; warning?: string }> {
  const began = now();
  const spec = perceptronSpec(job, trainCount, seconds);
  if (!spec) return {};
  if (job.runtime.partitioned)
    return { warning: 'A partitioned job has no "mlp" baseline, since no rank holds all the features.' };
  const [{ graph }, { scratchFolder, signal }] = [openDataset(context.datasetFolder), context];
  let task: GraphTask | LinkTask | NodeTask | undefined;
  try {
    task = isGraphTask(spec.task)
      ? createGraphTask(graph, spec)
      : isLinkTask(spec.task)
        ? createLinkTask(graph, spec, scratchFolder)
        : createNodeTask(withoutEdges(graph), spec, scratchFolder);
    const stop = { ...spec.stop, seconds: Math.max(0, TRAINING_SHARE * seconds - (now() - began)) };
    const {
      metrics = {},
      steps = 0,
      stopReason,
    } = await train({ ...spec, stop }, task, task.network.params, { signal, emit() {}, progress() {} });
    const warning = `The "mlp" baseline ran out of its share of the time after ${steps} steps, and may be too low. To be sure, train a job with model.kind "mlp".`;
    return {
      scores: { ...(metrics.test ?? metrics.val ?? metrics.train), steps },
      ...(stopReason === "seconds" && { warning }),
    };
  } catch (error) {
    // The model is trained, and must not be lost over its baseline.
    signal.throwIfAborted();
    return { warning: `There is no "mlp" baseline: ${(error as Error).message}` };
  } finally {
    task?.dispose();
  }
}
