// What a search tries first on a graph's nodes, after the default. The likeliest come first, since time may run out.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { DatasetReport } from "../../../spec/report.js";
import { isSmall } from "../../samplers/sizes.js";
import type { Settings } from "../definition.js";
import { deep, deepSampled, type Recipe, smoothed } from "./recipes.js";

const ofKind = (kind: string, recipe: Recipe): Settings => ({ ...recipe, model: { ...recipe.model, kind } });

/** Two layers, regularised as `smoothed` is. */
const shallow = (kind: string): Settings => ({
  model: { kind, layers: 2, hidden: 64, dropout: 0.7, dropInput: true },
  optimizer: smoothed(0.1).optimizer,
});

export function nodePortfolio({ model }: TrainSpec, report: DatasetReport): Settings[] {
  const plain = { model: { kind: "sage" } };
  const inputs = [{ features: { labels: true } }, { features: { bins: 8 } }, { features: { embedding: 16 } }];
  if (!isSmall(report)) {
    const sampled = [deepSampled(2, 256), deepSampled(3, 128)].map((recipe) => ofKind("sage", recipe));
    return [inputs[0], ...sampled, plain, ofKind("gat", deepSampled(2, 128)), ...inputs.slice(1)];
  }
  const deeper = [ofKind("sage", deep(14, 48)), ofKind("sage", deep(4, 96)), ofKind("gcn", deep(6, 64))];
  const smoother = [shallow("gcn"), ofKind("appnp", smoothed(0.1)), shallow("gat"), shallow("sage")];
  // The default already says which of the two families the data is likely to suit.
  const [likely, other] = model.residual ? [deeper, smoother] : [smoother, deeper];
  return [...likely, inputs[0], other[1], plain, ...inputs.slice(1), other[0], other[2]];
}
