// Scores a model that may read the training targets. The training nodes get a pass of their own, which reads none.

import { SPLITS } from "../../../spec/defaults/split.js";
import type { Evaluation } from "../../tasks/node/evaluation.js";
import type { LabelledNodes, LabelPasses, ScoreParts } from "../../tasks/task.js";

export function labelsDriver(
  nodes: LabelledNodes,
  labels: LabelPasses,
  evaluationOf: (nodes: LabelledNodes) => Evaluation,
): Evaluation {
  const blank = evaluationOf(nodes);
  const labelled = evaluationOf({ ...nodes, network: labels.network });
  const scoreParts: ScoreParts = (parts) => {
    if (!labels.areRead) return blank.scoreParts(parts);
    return {
      ...blank.scoreParts(parts.filter((part) => part === "train")),
      ...labelled.scoreParts(parts.filter((part) => part !== "train")),
    };
  };
  return {
    validate: () => (labels.areRead ? labelled : blank).validate(),
    scoreParts,
    finalScores: () => scoreParts(SPLITS),
  };
}
