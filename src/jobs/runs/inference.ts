import path from "node:path";
import type { Head } from "../../engine/tasks/node/head.js";
import { Pacer } from "../../engine/training/pacer.js";
import { now } from "../../engine/training/tallies.js";
import { LABEL_SEPARATOR } from "../../spec/cells.js";
import type { InferenceSpec } from "../../spec/job-spec.js";
import type { Prediction } from "../../spec/prediction.js";
import { outputFile, type RunContext, type RunProduct } from "./context.js";
import { openPredictor } from "./predict.js";
import { csvLine, LineFile } from "./text-file.js";

const ROWS_AT_ONCE = 1024;

type CsvColumn = [header: string, cell: (prediction: Prediction) => string | number | undefined];

function answerColumns({ kind, names }: Head): CsvColumn[] {
  if (kind === "values") return names.map((name) => [`value_${name}`, ({ values }) => values?.[name]]);
  return [
    kind === "labels" ? ["labels", ({ labels }) => labels?.join(LABEL_SEPARATOR)] : ["label", ({ label }) => label],
    ...names.map((name): CsvColumn => [`probability_${name}`, ({ probabilities }) => probabilities?.[name]]),
  ];
}

function csvColumns(head: Head, embeddingWidth: number): CsvColumn[] {
  return [
    ["id", ({ id }) => id],
    ...answerColumns(head),
    ...Array.from(
      { length: embeddingWidth },
      (_, i): CsvColumn => [`embedding_${i}`, ({ embedding }) => embedding?.[i]],
    ),
    ["error", ({ error }) => error?.code],
  ];
}

export async function runInference(spec: InferenceSpec, context: RunContext): Promise<RunProduct> {
  const { modelFile, outputFolder } = context;
  if (!modelFile) throw new Error("An inference job needs its model's file.");
  const began = now();
  const predictor = openPredictor({ ...context, modelFile });
  let inferenceSeconds = now() - began;
  const jsonl = new LineFile(path.join(outputFolder, outputFile("jsonl")));
  const csv = new LineFile(path.join(outputFolder, outputFile("csv")));
  try {
    const columns = csvColumns(predictor.head, spec.embeddings ? predictor.embeddingWidth : 0);
    csv.add(csvLine(columns.map(([header]) => header)));
    const rows = spec.nodes?.length ?? predictor.nodeCount;
    const pacer = new Pacer();
    const piece = Math.min(ROWS_AT_ONCE, predictor.mostNodes(spec.embeddings));
    for (let from = 0; from < rows; from += piece) {
      context.signal.throwIfAborted();
      const length = Math.min(piece, rows - from);
      const nodes = Array.from({ length }, (_, i) => spec.nodes?.[from + i] ?? predictor.ids.idOf(from + i));
      const asked = now();
      const predictions = await predictor.predict({ nodes, embeddings: spec.embeddings });
      inferenceSeconds += now() - asked;
      for (const prediction of predictions) {
        jsonl.add(JSON.stringify(prediction));
        csv.add(csvLine(columns.map(([, cell]) => cell(prediction) ?? "")));
      }
      context.progress({ epoch: 0, step: 0, fraction: (from + length) / rows });
      await pacer.breathe();
    }
    return { result: { rows, timing: { inferenceSeconds } } };
  } finally {
    jsonl.close();
    csv.close();
    predictor.dispose();
  }
}
