import { LABEL_SEPARATOR } from "../../spec/cells.js";
import type { Prediction } from "../../spec/prediction.js";
import { causeReader } from "./cause-columns.js";

type Cell = string | number | boolean | undefined;

/** By a header's first word; `rest` is what follows its underscore. */
const CELLS: Record<string, (prediction: Prediction, rest: string) => Cell> = {
  id: ({ id }) => id,
  smiles: ({ smiles }) => smiles,
  src: ({ src }) => src,
  dst: ({ dst }) => dst,
  time: ({ time }) => time,
  window: ({ window }, end) => (end === "from" ? window?.from : window?.to),
  label: ({ label }) => label,
  labels: ({ labels }) => labels?.join(LABEL_SEPARATOR),
  set: ({ set }) => set?.join(LABEL_SEPARATOR),
  top: ({ top }, rank) => top?.[Number(rank) - 1]?.id,
  fallback: ({ fallback }) => fallback ?? false,
  unusual: ({ unusual }) => unusual ?? false,
  error: ({ error }) => error?.code,
  probability: ({ probabilities }, name) => probabilities?.[name],
  value: ({ values }, name) => values?.[name],
  low: ({ intervals }, name) => intervals?.[name]?.[0],
  high: ({ intervals }, name) => intervals?.[name]?.[1],
  score: ({ top }, rank) => top?.[Number(rank) - 1]?.score,
  embedding: ({ embedding }, index) => embedding?.[Number(index)],
};

export const holdsNumbers = (header: string): boolean => /^(probability|value|low|high|score|embedding)_/.test(header);

export function cellReader(header: string): (prediction: Prediction) => Cell {
  const [word] = header.split("_");
  const cell = CELLS[word];
  const rest = header.slice(word.length + 1);
  return causeReader(header) ?? ((prediction) => cell(prediction, rest));
}
