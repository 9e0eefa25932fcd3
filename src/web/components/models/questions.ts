// What a model can be asked, and the call that the prediction form's fields make.
import type { Kinds } from "../../../spec/kinds-reply.js";
import type { Prediction, PredictRequest } from "../../../spec/prediction.js";
import type { Call } from "../../curl.js";

export type Task = Kinds["tasks"][number];
export type Question = "nodes" | "partners" | "pairs" | "edges" | "smiles" | "file";

/** The most that an explanation may hold, so that a molecule's picture has every atom's effect. */
const ALL_ATOMS = 100;

export function questionsFor({ inputs, data, supports }: Task): [Question, string][] {
  if (inputs.includes("edges")) return [["edges", "Edges"]];
  const questions: [Question, string][] = [
    supports.topK
      ? ["partners", "A ranked list for each id"]
      : ["nodes", data === "molecules" ? "Molecules of the dataset" : "Nodes"],
  ];
  if (inputs.includes("pairs")) questions.push(["pairs", "The scores of pairs"]);
  if (inputs.includes("smiles")) questions.push(["smiles", "Molecules as SMILES"]);
  if (inputs.includes("molecules")) questions.push(["file", "Molecules in a file"]);
  return questions;
}

export const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim());

/** A pair's ids are trimmed, but keep the spaces and commas within double quotes. */
function pairOf(line: string): string[] | undefined {
  const separator = line.includes("\t") ? "\t" : ",";
  const cell = ` *(?:"([^"]+)"|([^${separator}]*?[^${separator} ])) *`;
  const cells = new RegExp(`^${cell}${separator}${cell}$`).exec(line.trim());
  return cells ? [cells[1] ?? cells[2], cells[3] ?? cells[4]] : undefined;
}

/** Ids are first sent as typed, since one may really end in a space. This trims those that were then not found. */
export function trimUnknown(text: string, predictions: Prediction[]): string {
  const unknown = new Set(predictions.filter(({ error }) => error?.code === "unknown-node").map(({ id }) => id));
  return text
    .split("\n")
    .map((line) => (unknown.has(line) ? line.trim() : line))
    .join("\n");
}

export interface Fields {
  question: Question;
  text: string;
  file?: File;
  /** Of the asked edges, by column. */
  cells: Record<string, string>;
  options: PredictRequest;
  explains: boolean;
}

function itemsOf({ question, text, cells, options }: Fields): PredictRequest | Error {
  const lines = linesOf(text);
  if (lines.length === 0) return new Error(`Enter at least one ${question === "smiles" ? "SMILES" : "id"}.`);
  if (question === "smiles") return { smiles: lines.map((line) => line.trim()), ...options };
  if (question === "nodes" || question === "partners") return { nodes: lines, ...options };
  const pairs: string[][] = [];
  for (const line of lines) {
    const pair = pairOf(line);
    if (!pair) return new Error(`"${line}" is not a pair. Write two ids with a comma between them.`);
    pairs.push(pair);
  }
  if (question === "pairs") return { pairs, ...options };
  const { asOf: time, ...others } = options;
  const values = Object.fromEntries(
    Object.entries(cells).flatMap(([column, cell]) => (cell.trim() ? [[column, cell.trim()]] : [])),
  );
  return { edges: pairs.map(([src, dst]) => ({ src, dst, time, values })), ...others };
}

export function questionCall(modelPath: string, task: Task, fields: Fields): Call | Error {
  const { question, file, options, explains } = fields;
  const post = { method: "POST", path: `${modelPath}/${explains ? "explain" : "predict"}` } as const;
  const picture = explains && task.data === "molecules" ? { top: ALL_ATOMS, drawing: true } : {};
  if (question !== "file") {
    const items = itemsOf(fields);
    return items instanceof Error ? items : { ...post, json: { ...items, ...picture } };
  }
  if (!file) return new Error("Drop or choose a file first.");
  const given = Object.entries({ coverage: options.coverage, ...picture }).filter(([, value]) => value !== undefined);
  return {
    ...post,
    parts: [["molecules", file], ...given.map(([name, value]): [string, string] => [name, `${value}`])],
  };
}
