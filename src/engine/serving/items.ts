// The items that a question asks about.

import type { Question } from "../../spec/prediction.js";

const FIELDS = ["nodes", "pairs", "edges", "smiles", "molecules"] as const;

/** Nothing for an uploaded file. */
export function listOf(question: Question): { field: (typeof FIELDS)[number]; items: unknown[] } | undefined {
  const field = FIELDS.find((name) => question[name]);
  return field && { field, items: question[field] ?? [] };
}

/** The same question about its items from `from` up to `to`. */
export function sliceOf(question: Question, from: number, to: number): Question {
  const list = listOf(question);
  return { ...question, ...(list && { [list.field]: list.items.slice(from, to) }), slice: { from, to } };
}
