// A train job with `search`: trials on the validation part, and then one model of the best.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { taskOf } from "../../engine/tasks/table.js";
import { chooseMembers } from "../../engine/training/ensemble/choose.js";
import { combine } from "../../engine/training/ensemble/combine.js";
import { unpackMember } from "../../engine/training/ensemble/member.js";
import { rescore } from "../../engine/training/rescore.js";
import { noValidationPart } from "../../planning/search/resolve.js";
import { Problem, unworkable } from "../../spec/problem.js";
import { type HeldOut, heldOutOf } from "../runs/held-out.js";
import type { TrainingJob } from "../runs/training-job.js";
import { reported, SearchHistory } from "./history.js";
import { runTrials } from "./run-trials.js";
import { storyIn } from "./trial.js";

function noModel({ finished }: SearchHistory): Problem {
  const error = finished[0]?.error;
  if (error) return Problem.fromBody({ ...error, detail: `Every trial failed. The first: ${error.detail}` });
  const detail =
    "No setting in search.space fits in the worker's memory. Choose smaller ones, or raise NODEWISE_MEMORY_MB.";
  return unworkable("not-enough-memory", "/search/space", detail);
}

export async function fitBySearch(training: TrainingJob): Promise<{ heldOut: HeldOut; model: TensorFile }> {
  const { spec: job, context, prepared, checkpoint, began } = training;
  const { report, signal } = context;
  const { examples } = prepared;
  if (!report) throw new Error("A search needs its dataset's report.");
  if (!examples.parts.includes(SPLIT_CODES.val)) throw noValidationPart();
  const history = new SearchHistory(job, began, checkpoint);
  await runTrials({ job, report, prepared, history, context });
  if (history.kept.size === 0) throw noModel(history);

  const candidates = Array.from(history.kept, ([number, file]) => ({ number, file, member: unpackMember(file) }));
  const members = chooseMembers(
    examples,
    candidates.map(({ member }) => member),
    job.ensemble ?? 1,
  );
  const chosen = members.flatMap((one) => candidates.filter(({ member }) => member === one));
  const fitted = await (taskOf(job.task).hasEnsembles
    ? combine(examples, members, { signal })
    : rescore(examples, members[0]));
  const { epochs, warnings } = storyIn(chosen[0].file);
  // Whoever draws a job's curves gets the winner's.
  for (const event of epochs) context.emit(event);

  const { result } = fitted;
  if (history.baselines) {
    const trivial = await fitted.baselines();
    fitted.warnings.push(...history.baselines.warnings, ...trivial.warnings);
    result.baselines = { ...trivial.scores, ...history.baselines.scores };
    result.timing.baselineSeconds = history.baselines.seconds;
  }
  result.trials = history.finished.map(reported);
  result.chosenTrials = chosen.map(({ number }) => number);
  result.timing.searchSeconds = history.seconds;
  // Its baselines are in its result already.
  return { heldOut: heldOutOf(fitted, warnings), model: fitted.model };
}
