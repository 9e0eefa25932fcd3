// The optimizer's settings and the run's length, around what a task finds usual.
import type { TrainRequest } from "../../spec/job-request.js";
import type { OptimizerSpec, StopSpec } from "../../spec/job-spec.js";

const SGD_LEARNING_RATE = 0.3;
const FEWEST = { epochs: 30, patience: 3 };

/** `usual` counts steps, so short epochs get more of them, and more patience. */
export function resolveStop(
  request: TrainRequest["stop"] = {},
  stepsPerEpoch: number,
  usual: { length: number; patience: number },
): StopSpec {
  const epochsFor = (steps: number, least: number): number => Math.max(least, Math.ceil(steps / stepsPerEpoch));
  const limited = [request.epochs, request.steps, request.seconds].some((limit) => limit !== undefined);
  const patience = epochsFor(usual.patience, FEWEST.patience);
  return { ...(!limited && { epochs: epochsFor(usual.length, FEWEST.epochs) }), patience, ...request };
}

export function resolveOptimizer(
  request: TrainRequest["optimizer"] = {},
  usual: Pick<OptimizerSpec, "learningRate" | "weightDecay" | "averageSteps">,
): OptimizerSpec {
  const { weightDecay = usual.weightDecay } = request;
  return {
    kind: "adam",
    learningRate: request.kind === "sgd" ? SGD_LEARNING_RATE : usual.learningRate,
    weightDecay,
    otherWeightDecay: weightDecay,
    clipGradNorm: null,
    schedule: "constant",
    accumulate: 1,
    ...(usual.averageSteps && { averageSteps: usual.averageSteps }),
    ...request,
  };
}

/** Whether the loss may take the place of an accuracy that nobody asked for. A `stop.target` is an accuracy, so it keeps it. */
export const mayStopByLoss = ({ task, stop }: TrainRequest, { metric }: { metric: string }): boolean =>
  metric === "acc" && task?.metric === undefined && stop?.target === undefined;
