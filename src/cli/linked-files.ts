// Tells whether `train`'s files are linked tables, and which table each is.
import fs from "node:fs";
import path from "node:path";
import { linkedPart, TABLE_ENDING } from "../datasets/upload/file-names.js";
import { checkFile } from "./files.js";
import { UsageError } from "./settings.js";
import { NAMED_PART } from "./training-files.js";

const LINKED_PART = /^(tables|labels)(\.|$)/;
const GRAPH_FILE = /^edges[-.]/i;

const isFolder = (operand: string): boolean => fs.statSync(operand, { throwIfNoEntry: false })?.isDirectory() === true;
const namedPart = (operand: string): RegExpExecArray | null =>
  fs.existsSync(operand) ? null : NAMED_PART.exec(operand);

/** The operands, with each folder's tables in its place. */
export function withFoldersOpened(operands: string[]): string[] {
  return operands.flatMap((operand) => {
    if (!isFolder(operand)) return operand;
    // Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    const names = fs.readdirSync(operand).filter((name) => TABLE_ENDING.test(name) && !/^(\.|~\$)/.test(name));
    if (names.length === 0)
      throw new UsageError(`The folder ${operand} has no tables. Name its files, or pack it as zip or tar.`);
    return names.sort().map((name) => path.join(operand, name));
  });
}

/** `speaksOfTables` says that the flags do, as --table and --forecast do. */
export function areLinkedTables(operands: string[], speaksOfTables: boolean): boolean {
  const files = withFoldersOpened(operands);
  const parts = files.flatMap((file) => namedPart(file)?.[1] ?? []);
  if (parts.some((part) => part.startsWith("tables"))) return true;
  if (parts.some((part) => !LINKED_PART.test(part))) return false;
  return (speaksOfTables || operands.some(isFolder)) && !files.some((file) => GRAPH_FILE.test(path.basename(file)));
}

/** Paths by part. `entity` is the table to predict: plain labels are its labels, and it comes first, to name the dataset. */
export function linkedParts(operands: string[], entity?: string): Record<string, string> {
  const files = withFoldersOpened(operands);
  const tables = files.filter(
    (file) => !(namedPart(file)?.[1] ?? linkedPart(path.basename(file), false)).startsWith("labels"),
  );
  const parts = new Map<string, string>();
  for (const operand of files) {
    const named = namedPart(operand);
    const file = named?.[2] ?? operand;
    checkFile(file);
    let part = named?.[1] ?? linkedPart(path.basename(file), tables.length === 1 && tables[0] === file);
    if (part === "labels") {
      if (!entity) throw new UsageError(`Say which table ${file} has the labels of, with --table.`);
      part = `labels.${entity}`;
    }
    if (parts.has(part))
      throw new UsageError(
        `Both ${parts.get(part)} and ${file} are "${part}". Name one otherwise, as tables.NAME=FILE.`,
      );
    parts.set(part, file);
  }
  const place = (part: string): number => (part === `tables.${entity}` ? 0 : part.startsWith("tables") ? 1 : 2);
  return Object.fromEntries([...parts].sort(([a], [b]) => place(a) - place(b)));
}
