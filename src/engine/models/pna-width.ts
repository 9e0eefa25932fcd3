import { rareWidth } from "../../spec/encodings.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";

const MOST_RARE_INPUTS = 1000;

/** PNA has two weights for each pair of inputs, unless a residual, a skip or types of other widths have them mapped first. */
export function checkPnaWidth({ model, features }: TrainSpec, { nodeTypes }: DatasetReport): void {
  if (model.kind !== "pna" || !features.categories || model.residual || model.skip || nodeTypes.length !== 1) return;
  const read = new Set(features.columns);
  const rare = rareWidth(
    nodeTypes[0].columns.filter(({ name }) => read.has(name)),
    features,
  );
  if (rare <= MOST_RARE_INPUTS) return;
  const reason = `features.categories adds up to ${rare} inputs, and the "pna" model has two weights for each pair of inputs.`;
  const advice = "Lower it, or set model.residual, which maps them to model.hidden first.";
  throw unworkable("conflicting-options", "/features/categories", `${reason} ${advice}`);
}
