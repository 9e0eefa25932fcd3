import path from "node:path";
import { explain, explainStored } from "../../engine/serving/explain.js";
import { Pacer } from "../../engine/training/pacer.js";
import { now } from "../../engine/training/tallies.js";
import type { InferenceSpec } from "../../spec/job-spec.js";
import type { Prediction } from "../../spec/prediction.js";
import { causeHeaders } from "./cause-columns.js";
import { outputFile, type RunContext, type RunProduct } from "./context.js";
import { cellReader } from "./output-columns.js";
import { type OutputShape, SHAPE_FILE } from "./output-formats.js";
import { openPredictor } from "./predict.js";
import { csvLine, LineFile } from "./text-file.js";

const ROWS_AT_ONCE = 1024;
/** Few enough that progress is told, and a cancellation heard, within seconds. */
const EXPLAINED_AT_ONCE = 8;

export async function runInference(spec: InferenceSpec, context: RunContext): Promise<RunProduct> {
  const { modelFile, outputFolder } = context;
  if (!modelFile) throw new Error("An inference job needs its model's file.");
  const began = now();
  const predictor = openPredictor({ ...context, modelFile, growing: spec.explain });
  let inferenceSeconds = now() - began;
  const jsonl = new LineFile(path.join(outputFolder, outputFile("jsonl")));
  const csv = new LineFile(path.join(outputFolder, outputFile("csv")));
  try {
    const { nodeType, topK, known, candidates, exclude, where, unknown, embeddings, asOf, coverage, threshold } = spec;
    const options = {
      nodeType,
      topK,
      known,
      candidates,
      exclude,
      where,
      unknown,
      embeddings,
      asOf,
      coverage,
      threshold,
    };
    const layout = predictor.layout(options);
    const headers = [
      ...(layout.stored?.headers ?? (layout.hasSmiles ? ["id", "smiles"] : ["id"])),
      ...layout.headers(),
      ...(spec.explain ? causeHeaders(layout.causes, spec.top) : []),
      "error",
      ...(layout.marksUnusual ? ["unusual"] : []),
    ];
    const columns = headers.map(cellReader);
    const rows = spec.nodes?.length ?? layout.count;
    csv.add(csvLine(headers));
    const shape = new LineFile(path.join(outputFolder, SHAPE_FILE));
    shape.add(JSON.stringify({ rows, headers } satisfies OutputShape));
    shape.close();
    function answer(from: number, to: number): Prediction[] | Promise<Prediction[]> {
      const { stored, ids } = layout;
      if (stored) return spec.explain ? explainStored(stored, from, to, spec) : stored.answer(from, to);
      const nodes = Array.from({ length: to - from }, (_, i) => spec.nodes?.[from + i] ?? ids.idOf(from + i));
      return spec.explain ? explain(predictor, { nodes, ...options }, spec) : predictor.predict({ nodes, ...options });
    }
    const pacer = new Pacer();
    const piece = Math.min(spec.explain ? EXPLAINED_AT_ONCE : ROWS_AT_ONCE, layout.most);
    for (let from = 0; from < rows; from += piece) {
      context.signal.throwIfAborted();
      const length = Math.min(piece, rows - from);
      const asked = now();
      const predictions = await answer(from, from + length);
      inferenceSeconds += now() - asked;
      for (const prediction of predictions) {
        jsonl.add(JSON.stringify(prediction));
        csv.add(csvLine(columns.map((cell) => cell(prediction) ?? "")));
      }
      context.progress({ epoch: 0, step: 0, fraction: (from + length) / rows });
      await pacer.breathe();
    }
    const { drift, warnings = [] } = (await predictor.drift?.({ nodes: spec.nodes, ...options })) ?? {};
    for (const message of warnings) context.emit({ type: "log", level: "warning", message });
    return { result: { rows, drift, timing: { inferenceSeconds } }, warnings };
  } finally {
    jsonl.close();
    csv.close();
    predictor.dispose();
  }
}
