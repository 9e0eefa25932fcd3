// Which loss a regression of nodes or edges is trained with.

import { unworkable } from "../../spec/problem.js";
import type { ColumnReport } from "../../spec/report.js";
import { REGRESSION_LOSSES, type RegressionLoss, type TaskRequest } from "../../spec/requests/task.js";

const MANY_ZEROS = 1 / 3;
/** The deviation over the mean. A long tail without zeros is often a plain sum of inputs, which a log link fits badly. */
const LONG_TAIL = 2;
const SOME_ZEROS = 1 / 10;

export const isRegressionLoss = (loss: unknown): loss is RegressionLoss =>
  REGRESSION_LOSSES.some((name) => name === loss);

/** Whether a column is never negative, and has many zeros, or some and a long tail. */
export const isSkewedAmount = ({ amounts }: ColumnReport): boolean =>
  amounts !== undefined && amounts.zeros >= (amounts.variation >= LONG_TAIL ? SOME_ZEROS : MANY_ZEROS);

/** A regression's loss. `isSkewed` tells whether its targets are never negative, with many zeros or a long tail. */
export const chooseLoss = ({ loss, metric }: TaskRequest, isSkewed: boolean): RegressionLoss =>
  isRegressionLoss(loss) ? loss : metric === "mae" ? "absolute" : isSkewed ? "tweedie" : "squared";

export function checkLoss({ loss }: TaskRequest, kind: string, isRegression: boolean): void {
  if (loss === undefined || (isRegression && isRegressionLoss(loss))) return;
  const detail = isRegressionLoss(loss)
    ? `task.loss "${loss}" applies to a regression, and this is a ${kind}. Remove it.`
    : `task.loss "${loss}" applies to links. Remove it, or set task.kind to "link-prediction".`;
  throw unworkable("inapplicable-option", "/task/loss", detail);
}
