// Tells which part of an upload each of `train`'s operands is.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { firstBytes } from "../datasets/file-bytes.js";
import { isUsual, type Role } from "../datasets/tables/usual-names.js";
import type { DatasetOptions } from "../spec/dataset-options.js";
import { checkFile, MOLECULE_FILE } from "./files.js";
import { UsageError } from "./settings.js";

export const NAMED_PART = /^((?:nodes|edges|labels|tables)(?:\.[^=]+)?|molecules|properties|archive)=(.+)$/s;
export const ARCHIVE_FILE = /(?<!\.(csv|tsv|txt|jsonl))\.zip$|\.(tar(\.(gz|bz2))?|tgz|tbz2?|npz)$/i;
/** The first file names the dataset, whatever order they were typed in. */
const PART_ORDER = ["archive", "molecules", "nodes", "edges", "labels", "properties"];
const LABELS_FILE = /label|target|example|task/i;
const HEADER_BYTES = 4096;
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

/** Tells whether a file's first line has a usual header for a role. */
async function headerOf(file: string): Promise<(role: Role) => boolean> {
  // The server says what is wrong with a file that cannot be unpacked.
  const head = await firstBytes({ path: file, name: path.basename(file) }, HEADER_BYTES).catch(() => "");
  const cells = head
    .toString()
    .split(/[\r\n]/)[0]
    .replace(/["'#{}\uFEFF]/g, "")
    .split(/[,;|\t]/);
  return (role) => cells.some((cell) => isUsual(role, cell.trim()));
}

/** Positive for a table of edges, negative for one of nodes. The name counts for more than the header. */
async function edgeLikeness(file: string): Promise<number> {
  const name = path.basename(file);
  const has = await headerOf(file);
  const byHeader = has("src") && has("dst") ? 1 : -Number(has("id"));
  const byName =
    Number(/edge|links?\b|cites|\badj/i.test(name)) - Number(/node|vertex|vertices|feat|content/i.test(name));
  return byHeader + 2 * byName;
}

/** The name counts for more than the header. A table with two ends has no likeness. */
async function labelLikeness(file: string): Promise<number> {
  const has = await headerOf(file);
  if (has("src") && has("dst")) return 0;
  return 1 + 3 * Number(LABELS_FILE.test(path.basename(file))) + Number(has("time")) + Number(has("label"));
}

/** Beside edges alone, a file such as labels.csv is the table of nodes, unless its rows have times. */
async function findLabels(tables: string[], isNeeded: boolean, mayBeGuessed: boolean): Promise<string | undefined> {
  const likeness = await Promise.all(tables.map(labelLikeness));
  const most = Math.max(...likeness);
  const best = tables[likeness.indexOf(most)];
  if (isNeeded && likeness.filter((value) => value === most).length > 1) throw unclear(tables);
  if (isNeeded) return best;
  const isTimedLabels = LABELS_FILE.test(path.basename(best)) && (await headerOf(best))("time");
  return mayBeGuessed && isTimedLabels && most > 0 ? best : undefined;
}

/** Whether every table has a column of SMILES, and none is a table of edges. */
async function areOfSmiles(tables: string[], options: DatasetOptions): Promise<boolean> {
  if (options.properties?.smiles !== undefined) return true;
  for (const file of tables) if ((await edgeLikeness(file)) > 0) return false;
  const { holdsSmiles } = await import("../datasets/molecules/smiles-table.js");
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-"));
  try {
    for (const file of tables) {
      const input = { path: file, name: path.basename(file), encoding: options.encoding };
      if (!(await holdsSmiles({ options: {}, scratch }, input))) return false;
    }
    return true;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** The parts of tables that came without one, given the parts that are taken. */
async function tableParts(tables: string[], taken: string[], options: DatasetOptions): Promise<string[]> {
  if (tables.length === 0) return [];
  const isOfMolecules = taken.includes("molecules") || taken.includes("archive");
  const open = (isOfMolecules ? ["properties"] : ["nodes", "edges"]).filter((part) => !taken.includes(part));
  const mayHaveLabels = !isOfMolecules && !taken.includes("labels");
  if (tables.length > open.length + Number(mayHaveLabels) || taken.some((part) => part.includes("."))) {
    throw unclear(tables);
  }
  const isNeeded = tables.length > open.length || options.labels !== undefined;
  const labels = mayHaveLabels && (await findLabels(tables, isNeeded, options.nodes === undefined));
  if (labels) {
    const place = tables.lastIndexOf(labels);
    const others = await tableParts(tables.toSpliced(place, 1), [...taken, "labels"], options);
    return others.toSpliced(place, 0, "labels");
  }
  if (open.length === 1) return open;
  const [first, second] = await Promise.all(tables.map(edgeLikeness));
  if (tables.length === 1) return [first < 0 ? "nodes" : "edges"];
  return first > second ? ["edges", "nodes"] : ["nodes", "edges"];
}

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
    const part = named?.[1] ?? (MOLECULE_FILE.test(file) ? "molecules" : ARCHIVE_FILE.test(file) && "archive");
    if (!part) tables.push(file);
    else if (part === "molecules") molecules.push(file);
    else if (!parts.has(part)) parts.set(part, file);
    else throw new UsageError(`Both ${parts.get(part)} and ${file} are the part "${part}". Join them into one file.`);
  }
  const mayBeMolecules = molecules.length === 0 && [...parts.keys()].every((part) => part === "properties");
  if (mayBeMolecules && tables.length > 0 && (await areOfSmiles(tables, options))) molecules.push(...tables.splice(0));
  if (molecules.length > 0) parts.set("molecules", molecules.length === 1 ? molecules[0] : molecules);
  for (const [i, part] of (await tableParts(tables, [...parts.keys()], options)).entries()) parts.set(part, tables[i]);
  const place = (part: string): number => PART_ORDER.indexOf(part.split(".")[0]);
  return Object.fromEntries([...parts].sort(([a], [b]) => place(a) - place(b)));
}
