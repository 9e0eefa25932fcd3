// A .smi file as a table: on each line a SMILES, and after white space a name, which may hold spaces and commas.
import type { InputFile } from "../context.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import { isSmilesHeader, positionName } from "../tables/usual-names.js";
import { lineBatches } from "./read.js";
import { areSmiles, looksLikeSmiles } from "./smiles-cells.js";

const SAMPLE_LINES = 30;
const SMI_FILE = /\.(smi|smiles|ism|can|cxsmiles)(\.gz|\.bz2)?$/i;
/** ChemAxon's extension, as in "C[C@H](N)O |&1:1| name". It is neither structure nor name. */
const EXTENSION = /^(\S+) \|[^|]*\|/;

const isRow = (text: string): boolean => text.trim() !== "" && !text.startsWith("#");

/** Tabs part a line's cells if it has any. Otherwise spaces do, and the last cell takes the rest. */
function cellsOf(line: string, width: number): string[] {
  const text = line.replace(EXTENSION, "$1").trimEnd();
  const words = text.includes("\t") ? text.split("\t") : text.trim().split(/ +/);
  const cells = [...words.slice(0, width - 1), words.slice(width - 1).join(" ")];
  return Array.from({ length: width }, (_, cell) => cells[cell]?.trim() ?? "");
}

async function firstRows(file: InputFile): Promise<string[]> {
  for await (const lines of lineBatches(file)) return lines.filter(isRow).slice(0, SAMPLE_LINES);
  return [];
}

/** Of a text whose first line is a header with spaces between its names, or is a row. Any other is a usual table. */
async function headerOf(file: InputFile, rows: string[]): Promise<{ names: string[]; isWritten: boolean } | undefined> {
  const words = rows[0].trim().split(/\s+/);
  if (/[,;"]/.test(words[0])) return undefined;
  if (isSmilesHeader(words[0]) || /^(structure|smi)$/i.test(words[0])) {
    if (words.length === 1)
      return SMI_FILE.test(file.name) ? { names: [words[0], "name"], isWritten: true } : undefined;
    const isSpaced = !/[,;|\t"]/.test(rows[0]);
    return isSpaced ? { names: words, isWritten: true } : undefined;
  }
  const firstWords = rows.map((text) => text.trim().split(/\s/)[0]);
  // In a file that is not called .smi, a first word that looks like no SMILES is a header, and not a broken row.
  const isSmi = SMI_FILE.test(file.name) ? words.every((word) => !isSmilesHeader(word)) : looksLikeSmiles(words[0]);
  if (!isSmi || !(await areSmiles(firstWords, 1))) return undefined;
  const width = Math.max(2, ...rows.map((text) => text.trimEnd().split("\t").length));
  const others = Array.from({ length: width - 2 }, (_, cell) => positionName(cell + 2));
  const areMeasured = rows.some((text) => /^[-+]?\d*\.\d+$/.test(cellsOf(text, width)[1]));
  return { names: ["smiles", areMeasured ? positionName(1) : "name", ...others], isWritten: false };
}

export async function smiSource(file: InputFile): Promise<TableSource | undefined> {
  const rows = await firstRows(file);
  const header = rows.length > 0 ? await headerOf(file, rows) : undefined;
  if (!header) return undefined;
  const { names, isWritten } = header;
  return {
    names,
    async rows(visit) {
      const write = rowWriter();
      let line = 0;
      for await (const lines of lineBatches(file)) {
        for (const text of lines) {
          line++;
          if (isRow(text) && !(isWritten && text === rows[0])) visit(write(line, cellsOf(text, names.length)));
        }
      }
    },
  };
}
