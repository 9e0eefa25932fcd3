// The validation score that a trained model loses without each of its inputs (feature ablation).

import type { Importance, Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { lowerIsBetter } from "../../spec/metrics.js";
import { withoutPaths } from "../../spec/without-paths.js";
import { memberFiles } from "../network/ensemble-file.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { Ablation } from "../tasks/ablation.js";
import type { Examples } from "../tasks/definition.js";
import type { TaskWithModel } from "../tasks/task.js";
import type { Trained } from "./loop.js";
import { Pacer } from "./pacer.js";
import { storedTask } from "./stored-task.js";
import { now } from "./tallies.js";

/** No rank of a partitioned job holds all the inputs. */
export const wantsImportance = ({ importance, baselines, runtime }: TrainSpec): boolean =>
  (importance ?? baselines) && !runtime.partitioned;

interface Measured {
  places: number[];
  drop: number;
  /** The rise in the loss, which still tells inputs apart where the metric ties. */
  rise: number;
}

const largestFirst = (a: Measured, b: Measured): number => b.drop - a.drop || b.rise - a.rise;

/** Only the inputs that were taken away alone. */
export async function rankInputs(ablation: Ablation, metric: string, signal: AbortSignal): Promise<Importance[]> {
  const { inputs, passes, isScreened } = ablation;
  const pacer = new Pacer();
  const whole = await ablation.scores([]);
  const measured: Measured[] = [];
  let spent = 0;
  async function measure(places: number[]): Promise<void> {
    await pacer.breathe();
    signal.throwIfAborted();
    const without: Scores = await ablation.scores(places);
    const drop = (whole[metric] - without[metric]) * (lowerIsBetter(metric) ? -1 : 1);
    measured.push({ places, drop: drop + 0, rise: without.loss - whole.loss || 0 });
    spent++;
  }
  const all = [...inputs.keys()];
  if (isScreened || all.length <= passes) for (const place of all.slice(0, passes)) await measure([place]);
  else {
    // A group's smaller parts follow it at once, so that even a few passes reach single inputs.
    let next: Measured | undefined = { places: all, drop: 0, rise: 0 };
    while (next && spent + 2 <= passes) {
      const group: number[] = next.places.splice(0);
      await measure(group.slice(0, group.length >> 1));
      await measure(group.slice(group.length >> 1));
      const [better] = measured.slice(-2).sort(largestFirst);
      const isGroup = ({ places }: Measured): boolean => places.length > 1;
      next = isGroup(better) ? better : measured.filter(isGroup).sort(largestFirst)[0];
    }
  }
  return measured
    .filter(({ places, drop }) => places.length === 1 && Number.isFinite(drop))
    .sort(largestFirst)
    .map(({ places: [place], drop }) => ({ ...inputs[place], drop: Number(drop.toPrecision(6)) }));
}

/** Adds to `result`, and gives its warnings. The model is trained, and must not be lost over this. */
async function addTo(
  result: Trained,
  { task }: TrainSpec,
  signal: AbortSignal,
  trained: () => TaskWithModel,
): Promise<string[]> {
  const began = now();
  const { steps = 0, epochs = 0, sampled } = result;
  let ablation: Ablation | undefined;
  try {
    ablation = await trained().ablation?.({ steps, epochs, sampled });
    if (!ablation?.inputs.length || ablation.passes < 1) return [];
    result.importance = await rankInputs(ablation, task.metric, signal);
    result.timing = { ...result.timing, importanceSeconds: now() - began };
    return [];
  } catch (error) {
    signal.throwIfAborted();
    return [`The importance of the inputs could not be measured: ${withoutPaths((error as Error).message)}`];
  } finally {
    ablation?.dispose?.();
  }
}

/** Of a task that has just been trained. */
export const addImportance = (
  result: Trained,
  spec: TrainSpec,
  task: TaskWithModel,
  signal: AbortSignal,
): Promise<string[]> => addTo(result, spec, signal, () => task);

/** Of a finished model, or an ensemble's first member. `spec` is the one that it was trained with. */
export async function addStoredImportance(
  result: Trained,
  spec: TrainSpec,
  { examples, model }: { examples: Examples; model: TensorFile },
  signal: AbortSignal,
): Promise<string[]> {
  const [origin] = memberFiles(model);
  let task: TaskWithModel | undefined;
  try {
    return await addTo(result, spec, signal, () => {
      task = storedTask(examples, spec, origin);
      return task;
    });
  } finally {
    task?.dispose();
  }
}
