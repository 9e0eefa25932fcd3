// What a search tries first on a graph's nodes, after the default. The likeliest come first, since time may run out.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { DatasetReport } from "../../../spec/report.js";
import { isSmall } from "../../samplers/sizes.js";
import type { Settings } from "../definition.js";

export function nodePortfolio(_spec: TrainSpec, report: DatasetReport): Settings[] {
  const whole = isSmall(report) ? { sampler: { kind: "full" } } : {};
  /** For labels that depend on the graph's structure more than on their neighbours' labels. */
  const deep = (kind: string, layers: number, hidden: number): Settings => ({
    ...whole,
    model: { kind, layers, hidden, residual: true, norm: "layer", dropout: 0.2 },
    optimizer: { learningRate: 0.005, weightDecay: 0 },
    stop: { patience: 100 },
  });
  /** For few labels, and neighbours that are alike. */
  const smooth = (kind: string): Settings => ({
    ...whole,
    model: { kind, dropout: 0.6, dropInput: true },
    optimizer: { learningRate: 0.01, weightDecay: 5e-4 },
  });
  return [
    deep("sage", 4, 64),
    smooth("gcn"),
    smooth("appnp"),
    deep("sage", 8, 64),
    deep("sage", 2, 128),
    smooth("gat"),
    deep("gcn", 3, 128),
    smooth("gcnii"),
  ];
}
