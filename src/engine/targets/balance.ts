// What a classification does about rare classes.
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport } from "../../spec/report.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { totalCount } from "../../spec/sums.js";

/** Where one class has this share of the labels, always answering it would score well. */
const DOMINANT = 0.9;

type Balance = Pick<TaskRequest, "classWeight" | "threshold" | "metric">;

/** `column` is the target, if each item has one class. */
export function resolveBalance(request: TaskRequest, column: ColumnReport | undefined, adapts: boolean): Balance {
  const { classWeight, threshold } = request;
  const { classes = [], distinct } = column ?? {};
  if (!column && classWeight !== undefined && classWeight !== "none") {
    const detail = "task.classWeight applies where each item has one class. Remove it.";
    throw unworkable("inapplicable-option", "/task/classWeight", detail);
  }
  if (threshold !== undefined && distinct !== 2) {
    throw unworkable(
      "inapplicable-option",
      "/task/threshold",
      "task.threshold applies to a target of two classes. Remove it.",
    );
  }
  const total = totalCount(classes);
  if (!adapts || !classes.some(({ count }) => count >= DOMINANT * total)) return {};
  return {
    metric: "ap",
    classWeight: classWeight ?? "balanced",
    ...(distinct === 2 && { threshold: threshold ?? "validation" }),
  };
}
