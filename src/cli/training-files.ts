// Tells which part of an upload each of `train`'s operands is.
import fs from "node:fs";
import path from "node:path";
import { firstBytes } from "../datasets/file-bytes.js";
import { isUsual } from "../datasets/tables/usual-names.js";
import { checkFile, MOLECULE_FILE } from "./files.js";
import { UsageError } from "./settings.js";

const NAMED_PART = /^((?:nodes|edges)(?:\.[^=]+)?|molecules|properties|archive)=(.+)$/s;
const ARCHIVE_FILE = /(?<!\.(csv|tsv|txt|jsonl))\.zip$|\.(tar(\.(gz|bz2))?|tgz|tbz2?|npz)$/i;
/** The first file names the dataset, whatever order they were typed in. */
const PART_ORDER = ["archive", "molecules", "nodes", "edges", "properties"];
const HEADER_BYTES = 4096;
const NAME_PARTS = "Say what each file is, as in nodes.user=users.csv edges.user.buys.item=orders.csv.";

/** A lone operand that is no file, and could not be a path, names a dataset or a catalogue entry. */
export const namesDataset = ([first, ...rest]: string[]): boolean =>
  rest.length === 0 &&
  !/[./]/.test(first) &&
  !NAMED_PART.test(first) &&
  !fs.statSync(first, { throwIfNoEntry: false })?.isFile();

/** Positive for a table of edges, negative for one of nodes. The name counts for more than the header. */
async function edgeLikeness(file: string): Promise<number> {
  const name = path.basename(file);
  // The server says what is wrong with a file that cannot be unpacked.
  const head = await firstBytes({ path: file, name }, HEADER_BYTES).catch(() => "");
  const cells = head
    .toString()
    .split(/[\r\n]/)[0]
    .replace(/["'#{}\uFEFF]/g, "")
    .split(/[,;|\t]/);
  const has = (role: "id" | "src" | "dst"): boolean => cells.some((cell) => isUsual(role, cell.trim()));
  const byHeader = has("src") && has("dst") ? 1 : -Number(has("id"));
  const byName =
    Number(/edge|links?\b|cites|\badj/i.test(name)) - Number(/node|vertex|vertices|feat|content/i.test(name));
  return byHeader + 2 * byName;
}

/** The parts of tables that came without one, given the parts that are taken. */
async function tableParts(tables: string[], taken: string[]): Promise<string[]> {
  if (tables.length === 0) return [];
  const isOfMolecules = taken.includes("molecules") || taken.includes("archive");
  const open = (isOfMolecules ? ["properties"] : ["nodes", "edges"]).filter((part) => !taken.includes(part));
  if (tables.length > open.length || taken.some((part) => part.includes("."))) {
    throw new UsageError(`It is unclear what ${tables.join(", ")} should be. ${NAME_PARTS}`);
  }
  if (open.length === 1) return open;
  const [first, second] = await Promise.all(tables.map(edgeLikeness));
  if (tables.length === 1) return [first < 0 ? "nodes" : "edges"];
  return first > second ? ["edges", "nodes"] : ["nodes", "edges"];
}

/** Paths by part. Every file has been found readable. */
export async function assignParts(operands: string[]): Promise<Record<string, string>> {
  const parts = new Map<string, string>();
  const tables: string[] = [];
  for (const operand of operands) {
    const named = fs.existsSync(operand) ? null : NAMED_PART.exec(operand);
    const file = named?.[2] ?? operand;
    checkFile(file);
    const part = named?.[1] ?? (MOLECULE_FILE.test(file) ? "molecules" : ARCHIVE_FILE.test(file) && "archive");
    if (!part) tables.push(file);
    else if (!parts.has(part)) parts.set(part, file);
    else throw new UsageError(`Both ${parts.get(part)} and ${file} are the part "${part}". Join them into one file.`);
  }
  for (const [i, part] of (await tableParts(tables, [...parts.keys()])).entries()) parts.set(part, tables[i]);
  const place = (part: string): number => PART_ORDER.indexOf(part.split(".")[0]);
  return Object.fromEntries([...parts].sort(([a], [b]) => place(a) - place(b)));
}
