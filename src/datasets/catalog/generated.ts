import fs from "node:fs";
import path from "node:path";
import type { ImportContext, InputFile } from "../context.js";

export type Cells = (string | number)[];

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Saves generated rows as if they had been uploaded. No cell may need quotes. */
export function writeTable<Part extends string>(
  { scratch }: ImportContext,
  part: Part,
  name: string,
  rows: Cells[],
): InputFile & { part: Part } {
  const file = path.join(scratch, name);
  fs.writeFileSync(file, rows.map((row) => row.join(",")).join("\n"));
  return { part, name, path: file };
}
