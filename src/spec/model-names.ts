import type { TrainSpec } from "./job-spec.js";
import { withSuffix } from "./names.js";

type Task = TrainSpec["task"];

/** The fields of a task that say what is predicted. The others say how it is learned or scored. */
const QUESTION = ["kind", "nodeType", "relation", "target", "after"];

/** Equal for two models when one can stand in for the other. A lone target equals a list of it. */
export function questionOf(task: Task): unknown[] {
  const { every: _, ...forecast } = task.forecast ?? {};
  return [...QUESTION.map((field) => [task[field]].flat()), forecast];
}

/** What is forecast, or the targets' names, or else the relation's. */
function subjectOf({ forecast, target, relation = [] }: Task): string {
  if (forecast) {
    const { of, table, column = table, window, above } = forecast;
    return [of, column, window, ...(above === undefined ? [] : ["above", above])].join("-");
  }
  if (target !== undefined) return [target].flat().join("-");
  return relation[1] === "edge" ? "links" : relation[1];
}

/** From `choice` 0 on: "shop", "shop-churned", "shop-2-churned", "shop-3-churned"… */
export function modelName({ name, task }: Pick<TrainSpec, "name" | "task">, choice: number): string {
  if (choice === 0) return name;
  return withSuffix(name, choice === 1 ? subjectOf(task) : `${choice}-${subjectOf(task)}`);
}
