import { Problem } from "../../spec/problem.js";

const DIVERGED_RATIO = 1e4;

export function diverged(step: number, what: string): Problem {
  const advice = "Lower optimizer.learningRate, set optimizer.clipGradNorm, or scale the features.";
  return new Problem(422, "diverged", `Training diverged at step ${step}: ${what}. ${advice}`);
}

export function checkLoss(step: number, loss: number, firstLoss = loss): void {
  if (!Number.isFinite(loss) || loss > DIVERGED_RATIO * Math.max(1, firstLoss)) {
    throw diverged(step, `the loss is ${loss}`);
  }
}
