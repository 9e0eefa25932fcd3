// A small world of accounts, payments and reviews, with times in whole days, so that many rows tie.
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { keyOf, uniform } from "../../../src/engine/random.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import { importSource, newFolder, sourceOf } from "../../datasets/uploads.js";

export const day = (n: number): string => new Date(Date.UTC(2024, 0, 1 + n)).toISOString().slice(0, 10);
export const DAYS = 60;

export function random(seed: number): (bound: number) => number {
  const key = keyOf(seed, "events");
  let index = 0;
  return (bound) => Math.floor(bound * uniform(key, index++));
}

export const account = (next, id: string, on: number) => ({
  id,
  time: day(on),
  label: next(3) ? "good" : "bad",
  score: next(100),
  city: `city${next(4)}`,
  closed: day(on + next(40)),
});

export const payment = (next, src: string, dst: string, on: number) => ({
  src,
  dst,
  time: day(on),
  amount: 1 + next(500),
  channel: ["card", "wire", "cash"][next(3)],
  settled: day(on + next(9)),
  fraud: Number(next(3) === 0),
});

export function world(seed: number) {
  const next = random(seed);
  const opened = Array.from({ length: 70 }, (_, v) => (v < 10 ? 0 : next(DAYS)));
  const nodes = opened.map((on, v) => account(next, `a${v}`, on));
  const edges = Array.from({ length: 700 }, (_, e) => {
    const [u, v] = [e % 70, next(2) ? next(10) : next(70)];
    const from = Math.max(opened[u], opened[v]);
    return payment(next, `a${u}`, `a${v}`, e < 140 ? from : from + next(DAYS - from));
  });
  const labels = Array.from({ length: 200 }, (_, i) => ({
    id: `a${i % 70}`,
    time: day(opened[i % 70] + next(DAYS - opened[i % 70])),
    risk: next(50) / 7,
  }));
  return { nodes, edges, labels };
}

export async function upload(tables, options = {}) {
  const csv = (rows) =>
    [Object.keys(rows[0]), ...rows.map((row) => Object.keys(rows[0]).map((name) => row[name] ?? ""))].join("\n");
  const source = sourceOf(Object.fromEntries(Object.entries(tables).map(([part, rows]) => [part, csv(rows)])), options);
  return { source, ...(await importSource(source)) };
}

/** A trained model's answers on a dataset. */
export function ask({ modelFile, spec }, dataset, question, trainedOn = dataset) {
  const files = {
    modelFile,
    datasetFolder: dataset.folder,
    trainedFolder: trainedOn.folder,
    scratchFolder: newFolder(),
  };
  const model = openPredictor(files);
  try {
    const rules = growthRules(dataset.source, dataset.report);
    const answer = (one) => model.predict({ ...resolveQuestion(spec.task, one), rules });
    return Array.isArray(question) ? question.map(answer) : answer(question);
  } finally {
    model.dispose();
  }
}

/** Each answer's numbers. */
export const numbersOf = (answers): Float32Array =>
  Float32Array.from(
    answers.flatMap((answer) => Object.values(answer.probabilities ?? answer.values ?? { error: Number.NaN })),
  );
