// Tells tables of nodes, edges, labels and molecules apart, by their names and headers.
import fs from "node:fs";
import path from "node:path";
import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { InputFile } from "../context.js";
import { firstBytes } from "../file-bytes.js";
import { isUsual, type Role } from "../tables/usual-names.js";

const LABELS_FILE = /label|target|example|task/i;
const HEADER_BYTES = 4096;

async function firstCells(file: InputFile): Promise<string[]> {
  // The import says what is wrong with a file that cannot be unpacked.
  const head = await firstBytes(file, HEADER_BYTES).catch(() => "");
  return head
    .toString()
    .split(/[\r\n]/)[0]
    .replace(/["'#{}\uFEFF]/g, "")
    .split(/[,;|\t]/);
}

/** Tells whether a file has a usual header for a role. */
async function headerOf(file: InputFile): Promise<(role: Role) => boolean> {
  const cells = file.source?.names ?? (await firstCells(file));
  return (role) => cells.some((cell) => isUsual(role, cell.trim()));
}

/** Positive for a name that speaks of edges, negative for one that speaks of nodes. */
export const edgeLikenessOfName = (name: string): number =>
  Number(/edge|links?\b|cites|\badj/i.test(name)) - Number(/node|vertex|vertices|feat|content/i.test(name));

/** Positive for a table of edges, negative for one of nodes. The name counts for more than the header. */
export async function edgeLikeness(file: InputFile): Promise<number> {
  const has = await headerOf(file);
  const byHeader = has("src") && has("dst") ? 1 : -Number(has("id"));
  return byHeader + 2 * edgeLikenessOfName(file.name);
}

/** The name counts for more than the header. A table with two ends has no likeness. */
async function labelLikeness(file: InputFile): Promise<number> {
  const has = await headerOf(file);
  if (has("src") && has("dst")) return 0;
  return 1 + 3 * Number(LABELS_FILE.test(file.name)) + Number(has("time")) + Number(has("label"));
}

/** Beside edges alone, a file such as labels.csv is the table of nodes, unless its rows have times. */
async function findLabels(
  tables: InputFile[],
  isNeeded: boolean,
  mayBeGuessed: boolean,
): Promise<InputFile | undefined> {
  const likeness = await Promise.all(tables.map(labelLikeness));
  const most = Math.max(...likeness);
  const best = tables[likeness.indexOf(most)];
  if (isNeeded) return likeness.filter((value) => value === most).length === 1 ? best : undefined;
  const isTimedLabels = LABELS_FILE.test(best.name) && (await headerOf(best))("time");
  return mayBeGuessed && isTimedLabels && most > 0 ? best : undefined;
}

/** Whether every table has a column of SMILES, and none is a table of edges. It leaves nothing in `tempFolder`. */
export async function areOfSmiles(tables: InputFile[], options: DatasetOptions, tempFolder: string): Promise<boolean> {
  if (options.properties?.smiles !== undefined) return true;
  for (const file of tables) if ((await edgeLikeness(file)) > 0) return false;
  const { holdsSmiles } = await import("../molecules/smiles-table.js");
  const scratch = fs.mkdtempSync(path.join(tempFolder, "nodewise-"));
  try {
    for (const file of tables) {
      if (!(await holdsSmiles({ options: {}, scratch }, { ...file, encoding: options.encoding }))) return false;
    }
    return true;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** The parts of tables that came without one, given the parts that are taken. Nothing if that is unclear. */
export async function graphParts(
  tables: InputFile[],
  taken: string[],
  options: DatasetOptions,
): Promise<string[] | undefined> {
  if (tables.length === 0) return [];
  const isOfMolecules = taken.includes("molecules") || taken.includes("archive");
  const open = (isOfMolecules ? ["properties"] : ["nodes", "edges"]).filter((part) => !taken.includes(part));
  const mayHaveLabels = !isOfMolecules && !taken.includes("labels");
  if (tables.length > open.length + Number(mayHaveLabels) || taken.some((part) => part.includes("."))) return undefined;
  const isNeeded = tables.length > open.length || options.labels !== undefined;
  const labels = mayHaveLabels && (await findLabels(tables, isNeeded, options.nodes === undefined));
  if (labels) {
    const place = tables.lastIndexOf(labels);
    const others = await graphParts(tables.toSpliced(place, 1), [...taken, "labels"], options);
    return others?.toSpliced(place, 0, "labels");
  }
  if (mayHaveLabels && isNeeded) return undefined;
  if (open.length === 1) return open;
  const [first, second] = await Promise.all(tables.map(edgeLikeness));
  if (tables.length === 1) return [first < 0 ? "nodes" : "edges"];
  return first > second ? ["edges", "nodes"] : ["nodes", "edges"];
}
