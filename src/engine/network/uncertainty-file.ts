// A model's conformal scores and thresholds, in its file. An ensemble has them once, for its mean answer.

import Value from "#typebox/value";
import type { TensorFile } from "../storage/safetensors.js";
import { Uncertainty } from "../targets/uncertainty/assess.js";
import type { ConformalScores } from "../targets/uncertainty/conformal.js";
import { need } from "./description-check.js";
import { storedHead } from "./ensemble-file.js";
import { HEAD_KEY } from "./model-file.js";

const UNCERTAINTY_KEY = "nodewise.uncertainty";

export const withUncertainty = (model: TensorFile, uncertainty?: Uncertainty): TensorFile =>
  uncertainty ? { ...model, metadata: { ...model.metadata, [UNCERTAINTY_KEY]: JSON.stringify(uncertainty) } } : model;

/** Nothing of a model that ranks, or one that an earlier release stored. */
export const storedUncertainty = ({ metadata }: Pick<TensorFile, "metadata">): Uncertainty | undefined =>
  UNCERTAINTY_KEY in metadata ? JSON.parse(metadata[UNCERTAINTY_KEY]) : undefined;

const rises = (values: number[]): boolean => values.every((value, i) => i === 0 || value >= values[i - 1]);

const areWhole = ({ count, scores }: ConformalScores): boolean =>
  scores.length <= count && scores.length >= Math.min(count, 1) && rises(scores);

export function checkUncertainty(file: TensorFile): void {
  const uncertainty = storedUncertainty(file);
  if (uncertainty === undefined) return;
  need(HEAD_KEY in file.metadata && Value.Check(Uncertainty, uncertainty), "Its conformal scores cannot be read.");
  const { intervals = [], sets, positive, cuts = [] } = uncertainty;
  const { kind, names } = storedHead(file);
  const known = new Set(names);
  need([...intervals, ...(sets ? [sets] : [])].every(areWhole), "Its conformal scores are not in order.");
  need(
    kind === "values" ? !sets && intervals.every(({ target }) => known.has(target)) : intervals.length === 0,
    "Its conformal scores do not fit its outputs.",
  );
  need(
    positive === undefined || (kind === "classes" && names.length === 2 && known.has(positive)),
    "Its thresholds are not of one of two classes.",
  );
  need(
    rises(cuts.map(({ hits }) => hits)) && cuts.every(({ hits, alarms }) => hits <= alarms),
    "Its thresholds are not in order.",
  );
}
