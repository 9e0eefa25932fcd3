// What choosing members and scoring their mean have in common.

import { storedHead } from "../../network/ensemble-file.js";
import type { Ranks } from "../../ranks/ranks.js";
import type { Scoreboard } from "../../targets/scoreboard.js";
import type { Scorer } from "../../targets/targets.js";
import type { Examples } from "../../tasks/definition.js";
import type { TaskWithModel } from "../../tasks/task.js";
import { rebuildTask } from "../stored-task.js";
import type { Member } from "./member.js";

export type ScoredTask = TaskWithModel & { board: Scoreboard };

export function withBoard(task: TaskWithModel): ScoredTask {
  const { board } = task;
  if (board) return { ...task, board };
  task.dispose();
  throw new Error("This task has no ensembles.");
}

/** For scoring kept outputs. Those hold each member's spread residuals, so the board must not add the lead's again. */
export const rebuild = (examples: Examples, { spec, model }: Member, ranks: Ranks): ScoredTask =>
  withBoard(rebuildTask(examples, spec, model, ranks));

/** The member in whose terms the mean is stated. Outputs that are logarithms cannot state a negative mean. */
export const leadOf = (members: Member[]): Member =>
  members.find(({ model }) => !("ceilings" in storedHead(model))) ?? members[0];

/** `outputs` are [rows, width]. With `skipsBlanks`, a row of NaN is one that was not scored. */
export function addRows(scorer: Scorer, rows: Int32Array, outputs: Float32Array, skipsBlanks = false): Scorer {
  const width = outputs.length / rows.length;
  for (let i = 0; i < rows.length; i++)
    if (!(skipsBlanks && Number.isNaN(outputs[i * width])))
      scorer.add(rows[i], outputs.subarray(i * width, (i + 1) * width));
  return scorer;
}
