// A model's card, from its own row and those of its job and its dataset.
import type { DatasetRow, JobRow, ModelRow } from "../../db/entities.js";
import { learnedTypes } from "../../spec/defaults/typed.js";
import type { SplitSpec } from "../../spec/job-spec.js";
import type { ModelCard } from "../../spec/model-card.js";

export interface CardSources {
  model: ModelRow;
  /** An imported model has neither, and a job can be deleted. */
  job?: JobRow;
  dataset?: DatasetRow;
  /** From the model's file. */
  threshold?: ModelCard["threshold"];
}

const SPLIT_LIMITS: Record<SplitSpec["kind"], string> = {
  random: "The split is random, so the scores are of data like the training data. Later data may be harder.",
  given:
    "The split came with the data. The scores hold for new data that differs from the training part as the test part does.",
  group: "Whole groups were held out, so the scores are of new groups from the same period.",
  scaffold:
    "Whole scaffolds were held out. Molecules that are less like the training ones than those may get worse answers.",
  time: "The scores are of one held-out period. They may fall as the data moves on.",
};

function limitsOf({ model: { spec, metrics, jobId }, job, dataset }: CardSources): string[] {
  const learned = learnedTypes(spec);
  const limits = [
    metrics.test ? SPLIT_LIMITS[spec.split.kind] : "There was no test part, so the scores flatter the model.",
    spec.refit && "It was trained again on all parts. The scores are those of the run that held some out.",
    learned.length > 0 &&
      `It learned an embedding for each ${learned.join(" and each ")}, so it knows less of new ones.`,
    !job &&
      `${jobId ? "Its job was deleted" : "It was imported"}, so its baselines, importance, calibration and warnings are not known here.`,
  ];
  return [...limits.flatMap((limit) => limit || []), ...(dataset?.warnings ?? []), ...(job?.warnings ?? [])];
}

export function modelCard(sources: CardSources): ModelCard {
  const { model, job, dataset } = sources;
  const { id, name, version, classes, spec } = model;
  const { task, features, ensemble: members = 1 } = spec;
  const { baselines, importance, threshold = sources.threshold, coverage, curves } = job?.result ?? {};
  const inputs = Object.entries({ [task.nodeType]: features, ...features.types }).flatMap(([nodeType, { columns }]) =>
    columns.length > 0 ? { nodeType, columns } : [],
  );
  return {
    model: { id, name, version, createdAt: model.createdAt.toISOString(), classes, kind: spec.model.kind, members },
    task,
    data: dataset ? { id: dataset.id, name: dataset.name, version: dataset.version, counts: dataset.counts } : null,
    inputs,
    split: spec.split,
    scores: model.metrics,
    baselines,
    importance,
    threshold,
    coverage,
    curves,
    limits: limitsOf(sources),
  };
}
