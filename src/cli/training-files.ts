// Tells which part of an upload each of `train`'s operands is.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { partByEnding } from "../datasets/upload/file-names.js";
import { areOfSmiles, graphParts } from "../datasets/upload/graph-parts.js";
import type { DatasetOptions } from "../spec/dataset-options.js";
import { checkFile } from "./files.js";
import { UsageError } from "./settings.js";

export const NAMED_PART = /^((?:nodes|edges|labels|tables)(?:\.[^=]+)?|molecules|properties|archive)=(.+)$/s;
/** The first file names the dataset, whatever order they were typed in. */
const PART_ORDER = ["archive", "molecules", "nodes", "edges", "labels", "properties"];
const NAME_PARTS =
  "Say what each file is, as in labels=churn.csv, nodes.user=users.csv or edges.user.buys.item=orders.csv. " +
  "If they are a database's tables, name the one to predict with --table.";

/** A lone operand that is no file, and could not be a path, names a dataset or a catalogue entry. */
export const namesDataset = ([first, ...rest]: string[]): boolean =>
  rest.length === 0 &&
  !/[./]/.test(first) &&
  !NAMED_PART.test(first) &&
  !fs.statSync(first, { throwIfNoEntry: false })?.isFile();

const unclear = (tables: string[]): UsageError =>
  new UsageError(`It is unclear what ${tables.join(", ")} should be. ${NAME_PARTS}`);

/** Paths by part, of which only `molecules` may have several. Every file has been found readable. */
export async function assignParts(
  operands: string[],
  options: DatasetOptions = {},
): Promise<Record<string, string | string[]>> {
  const parts = new Map<string, string | string[]>();
  const molecules: string[] = [];
  const tables: string[] = [];
  for (const operand of operands) {
    const named = fs.existsSync(operand) ? null : NAMED_PART.exec(operand);
    const file = named?.[2] ?? operand;
    checkFile(file);
    const part = named?.[1] ?? partByEnding(file);
    if (!part) tables.push(file);
    else if (part === "molecules") molecules.push(file);
    else if (!parts.has(part)) parts.set(part, file);
    else throw new UsageError(`Both ${parts.get(part)} and ${file} are the part "${part}". Join them into one file.`);
  }
  const mayBeMolecules = molecules.length === 0 && [...parts.keys()].every((part) => part === "properties");
  const inputs = tables.map((file) => ({ path: file, name: path.basename(file) }));
  const areMolecules = mayBeMolecules && tables.length > 0 && (await areOfSmiles(inputs, options, os.tmpdir()));
  if (areMolecules) molecules.push(...tables);
  if (molecules.length > 0) parts.set("molecules", molecules.length === 1 ? molecules[0] : molecules);
  const guessed = areMolecules ? [] : await graphParts(inputs, [...parts.keys()], options);
  if (!guessed) throw unclear(tables);
  for (const [i, part] of guessed.entries()) parts.set(part, tables[i]);
  const place = (part: string): number => PART_ORDER.indexOf(part.split(".")[0]);
  return Object.fromEntries([...parts].sort(([a], [b]) => place(a) - place(b)));
}
