import { unworkable } from "../../spec/problem.js";
import { respelled } from "../graph/columns/vocabulary.js";
import type { Head } from "./head.js";

/** For each of a dataset's classes or labels, the output that a stored model has for it. */
export function outputsFor(head: Head, names: string[], column: string): number[] {
  const places = new Map(head.names.map((name, output) => [name, output]));
  return respelled(names, head.names).map((name) => {
    const output = places.get(name);
    if (output !== undefined) return output;
    const reason = `Column "${column}" holds "${name}", and the model that the job starts from has no output for it.`;
    throw unworkable("new-class", "/from", `${reason} Blank those cells, or leave out "from" to train a new model.`);
  });
}

/** Refuses targets that are not, one for one, a stored model's outputs. */
export function checkSameOutputs({ kind, names }: Head, stored?: Head): void {
  if (!stored || (kind === stored.kind && names.join("\n") === stored.names.join("\n"))) return;
  const reason = `The model that the job starts from gives ${stored.names.length} ${stored.kind}, and this dataset's target has ${names.length} other ${kind}.`;
  throw unworkable("target-mismatch", "/from", `${reason} Use a dataset like its own, or leave out "from".`);
}
