import type { Prediction } from "../../client/index.js";
import { figure, table } from "../terminal.js";

type Row = Map<string, string>;

/** One row for each item, or for each of its partners. */
function rowsOf(prediction: Prediction): Row[] {
  const { id = "", src, dst = "", score, top, label, labels, probabilities, values = {}, embedding } = prediction;
  const row: Row = new Map(Object.entries(src === undefined ? { id } : { src, dst }));
  if (prediction.smiles && prediction.smiles !== id) row.set("smiles", prediction.smiles);
  if (score !== undefined) row.set("score", figure(score));
  if (label !== undefined) row.set("label", label).set("probability", figure(probabilities?.[label]));
  if (labels) row.set("labels", labels.join(", "));
  // A target may be called "id".
  for (const [name, value] of Object.entries(values))
    row.set(row.has(name) ? `${name} (predicted)` : name, figure(value));
  for (const [name, ends] of Object.entries(prediction.intervals ?? {}))
    row.set(`${name} (interval)`, ends.map(figure).join(" to "));
  if (prediction.set) row.set("set", prediction.set.join(", "));
  if (prediction.window) row.set("from", prediction.window.from).set("to", prediction.window.to);
  if (prediction.fallback) row.set("fallback", "true");
  if (prediction.unusual) row.set("unusual", "true");
  if (embedding) row.set("embedding", embedding.map(figure).join(" "));
  if (!top?.length) return [row];
  return top.map((partner, i) =>
    new Map(row)
      .set("rank", `${i + 1}`)
      .set("partner", partner.id)
      .set("score", figure(partner.score)),
  );
}

/** Of the items that were scored. */
export function predictionLines(predictions: Prediction[]): string[] {
  const rows = predictions.filter(({ error }) => !error).flatMap(rowsOf);
  const naming = rows.some((row) => row.has("smiles")) ? ["id", "smiles"] : [];
  const columns = [...new Set([...naming, ...rows.flatMap((row) => [...row.keys()])])];
  return rows.length > 0 ? table([columns, ...rows.map((row) => columns.map((name) => row.get(name) ?? ""))]) : [];
}

export const unscoredLines = (predictions: Prediction[]): string[] =>
  predictions.flatMap(({ id, src, dst, error }) =>
    error ? `nodewise: ${id ?? `${src} → ${dst}`} was not scored: ${error.detail}` : [],
  );
