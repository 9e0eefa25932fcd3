// Matrix Market. As edges, the entry (i, j) points from "i - 1" to "j - 1"; as nodes, row i is the features of "i - 1".

import { DECIMAL } from "../../../spec/cells.js";
import { LIMITS } from "../../../spec/limits.js";
import type { RowSource } from "../../arrays/row-source.js";
import type { InputFile } from "../../context.js";
import { counted, overLimit, quoted, refusal } from "../../refusals.js";
import { eachLine } from "./lines.js";
import { matrixTable } from "./matrices.js";
import { rowWriter, type TableSource } from "./source.js";

const BANNER =
  /^\s*%%?MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern)\s+(general|symmetric|skew-symmetric)/i;

export const isMatrixMarket = (head: string): boolean => /^\s*%%?MatrixMarket\s/i.test(head);

/** Rows and columns count from 0. */
type Visit = (row: number, column: number, value: string, line: number) => void;

interface Matrix {
  isPattern: boolean;
  /** Visits every entry, mirrored ones too, and returns the declared rows and columns. */
  entries(visit: Visit): Promise<number[]>;
}

const negated = (value: string): string => (value[0] === "-" ? value.slice(1) : `-${value.replace("+", "")}`);

function openMatrix(file: InputFile, head: string): Matrix {
  const refuse = (detail: string, line?: number): Error =>
    refusal("malformed-table", { file: file.name, line, detail });
  const [, format, field, symmetry] = BANNER.exec(head)?.map((word) => word.toLowerCase()) ?? [];
  if (!format) throw refuse("Only real, integer and pattern matrices are read. Save it as one of those.", 1);
  const isDense = format === "array";
  const isPattern = field === "pattern";
  const isMirrored = symmetry !== "general";
  const isSkew = symmetry === "skew-symmetric";

  function readSizes(words: string[], line: number): number[] {
    const [rows, columns, entries] = words.map(Number);
    if (words.length !== (isDense ? 2 : 3) || !words.every((word) => /^\d+$/.test(word))) {
      throw refuse(`This line must give the rows${isDense ? " and columns" : ", columns and entries"}.`, line);
    }
    if (isMirrored && rows !== columns) throw refuse("A symmetric matrix must be square. Correct its sizes.", line);
    if (Math.max(rows, columns) > LIMITS.nodes) {
      const detail = `A dataset may have at most ${counted(LIMITS.nodes, "node")}. Upload a part of the graph.`;
      throw overLimit({ file: file.name, line, detail });
    }
    return [rows, columns, entries ?? (isMirrored ? (rows * (rows + (isSkew ? -1 : 1))) / 2 : rows * columns)];
  }

  async function entries(visit: Visit): Promise<number[]> {
    let sizes = undefined as number[] | undefined;
    // A dense file lists its columns in turn: of a mirrored matrix, from the diagonal down.
    let count = 0;
    let row = Number(isSkew) - 1;
    let column = 0;
    await eachLine(file, (text, line) => {
      if (text[0] === "%") return;
      const words = text.split(/\s+/);
      if (!sizes) {
        sizes = readSizes(words, line);
        return;
      }
      if (!isDense) [row, column] = [Number(words[0]) - 1, Number(words[1]) - 1];
      else if (++row === sizes[0]) [row, column] = [isMirrored ? column + 1 + Number(isSkew) : 0, column + 1];
      const value = isPattern ? "1" : words[words.length - 1];
      const isInside = row >>> 0 === row && column >>> 0 === column && row < sizes[0] && column < sizes[1];
      const isNumber = DECIMAL.test(value.toLowerCase()) || /^nan$/i.test(value);
      if (!isInside || !isNumber || words.length !== (isDense ? 0 : 2) + Number(!isPattern)) {
        const matrix = `a ${sizes[0]} × ${sizes[1]} ${field} matrix, which counts from 1`;
        throw refuse(`${quoted(text)} is not an entry of ${matrix}. Correct it, or the header.`, line);
      }
      count++;
      if (isDense && Number(value) === 0) return;
      visit(row, column, value, line);
      if (isMirrored && row !== column) visit(column, row, isSkew ? negated(value) : value, line);
    });
    if (sizes?.[2] === count) return sizes;
    throw refuse(`It has ${count} entries and declares ${sizes?.[2] ?? "no size"}. Upload the whole file.`);
  }
  return { isPattern, entries };
}

/** Entries come in any order, so they are gathered by row: 12 bytes each. Repeated ones add up. */
async function gatherRows(file: InputFile, matrix: Matrix, [rows, width]: number[], count: number): Promise<RowSource> {
  if (width === 0 || width > LIMITS.columns) {
    const detail = `A row may have 1 to ${counted(LIMITS.columns, "value")}. Send an adjacency matrix as "edges".`;
    throw overLimit({ file: file.name, detail });
  }
  const last = new Int32Array(rows).fill(-1);
  const previous = new Int32Array(count);
  const columns = new Int32Array(count);
  const values = new Float32Array(count);
  let next = 0;
  await matrix.entries((row, column, value) => {
    [previous[next], columns[next], values[next]] = [last[row], column, Number(value)];
    last[row] = next++;
  });
  function* pieces(): Generator<Float64Array> {
    const piece = new Float64Array(width);
    for (let row = 0; row < rows; row++) {
      piece.fill(0);
      for (let at = last[row]; at >= 0; at = previous[at]) piece[columns[at]] += values[at];
      yield piece;
    }
  }
  return { file: file.name, rows, width, pieces };
}

export async function openMatrixMarket(file: InputFile, head: string, kind: string): Promise<TableSource> {
  const matrix = openMatrix(file, head);
  let count = 0;
  const sizes = await matrix.entries(() => count++);
  if (kind !== "edges") return matrixTable(await gatherRows(file, matrix, sizes, count), kind);
  const names = matrix.isPattern ? ["src", "dst"] : ["src", "dst", "weight"];
  return {
    names,
    declared: { sources: sizes[0], destinations: sizes[1] },
    async rows(visit) {
      const write = rowWriter();
      await matrix.entries((row, column, value, line) =>
        visit(write(line, [String(row), String(column), value].slice(0, names.length))),
      );
    },
  };
}
