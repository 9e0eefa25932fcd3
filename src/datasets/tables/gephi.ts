// Gephi's table of edges says in the column "Type" whether each is "Directed" or "Undirected".
import { quoted, refusal } from "../refusals.js";
import type { ValueColumn } from "./roles.js";
import { isStored } from "./stored-rows.js";
import type { Table } from "./table.js";

const wordOf = (text: string): string => text.trim().toLowerCase();

/** Whether a table calls its edges undirected. A relation cannot hold edges of both kinds. */
export async function isUndirected(table: Table, columns: ValueColumn[]): Promise<boolean> {
  const column = columns.find(({ name }) => name.toLowerCase() === "type");
  if (!column) return false;
  const [head] = await table.head([column.cell]);
  if (!head.every((text) => ["directed", "undirected", ""].includes(wordOf(text)))) return false;
  let first: string | undefined;
  let isBaseMixed = false;
  await table.rows((row) => {
    const word = wordOf(row.text(column.cell));
    if (word === "" || isBaseMixed) return;
    first ??= word;
    if ((word === "undirected") === (first === "undirected")) return;
    isBaseMixed = isStored(row);
    if (isBaseMixed) return;
    const detail =
      `${quoted(column.name)} calls some edges undirected and others not. Set undirected to true or false for all ` +
      "of them, or send each kind as a relation of its own.";
    throw refusal("invalid-rows", { file: table.file.name, line: row.line, column: column.name, detail });
  });
  return first === "undirected" && !isBaseMixed;
}
