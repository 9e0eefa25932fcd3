// SciPy's sparse matrices, as arrays in an npz file. Only the offsets are held in memory.
import type { Archive } from "../archives/archive.js";
import type { InputFile } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import { type NpyArray, npyRows, openNpy, readNpy, readNpyStrings } from "./npy.js";

export type EntryVisitor = (row: number, column: number, value: number) => void;

export interface SparseMatrix {
  file: InputFile;
  rows: number;
  width: number;
  /** Entries stored. */
  count: number;
  entries(visit: EntryVisitor): void;
}

export interface StoredSparse extends SparseMatrix {
  /** The entries' values, in their order. */
  data: NpyArray;
}

export const damagedMatrix = ({ name }: InputFile, fault: string): Error =>
  refusal("invalid-array", { file: name, detail: `${fault}. Save the matrix again with SciPy.` });

export function checkOffsets(file: InputFile, offsets: Float64Array, lines: number, count: number): void {
  const rises = offsets.every((offset, i) => Number.isInteger(offset) && offset >= (offsets[i - 1] ?? 0));
  if (rises && offsets.length === lines + 1 && offsets[0] === 0 && offsets[lines] === count) return;
  throw damagedMatrix(file, `Its "indptr" must rise from 0 to ${count} in ${lines} steps`);
}

/** Vectors of one length, a piece of each at a time. */
function* inStep(arrays: NpyArray[]): Generator<Float64Array[]> {
  const [first, ...others] = arrays.map(npyRows);
  for (const piece of first) yield [piece, ...others.map((other): Float64Array => other.next().value)];
}

/** The matrix whose arrays' names start with `prefix`. Entries come in the order stored: by row for `csr`. */
export function openSparse(npz: Archive, prefix: string, format: string): StoredSparse {
  const { file } = npz;
  const member = (name: string): NpyArray => {
    const found = npz.find(`${prefix}${name}.npy`);
    if (found) return openNpy(found);
    throw damagedMatrix(file, `It has no array ${quoted(prefix + name)}`);
  };
  const shape = readNpy(member("shape"));
  if (shape.length !== 2 || !shape.every((size) => Number.isInteger(size) && size > 0)) {
    throw damagedMatrix(file, `Its shape, (${shape.subarray(0, 4).join(", ")}), is not that of a matrix`);
  }
  const [rows, width] = shape;
  const vectors = (format === "coo" ? ["data", "col", "row"] : ["data", "indices"]).map(member);
  const [data] = vectors;
  const [count] = data.shape;
  if (vectors.some((vector) => vector.shape.length !== 1 || vector.shape[0] !== count)) {
    throw damagedMatrix(file, "Its values and their indices differ in number");
  }
  const offsets = format === "coo" ? undefined : readNpy(member("indptr"));
  const isByColumn = format === "csc";
  if (offsets) checkOffsets(file, offsets, isByColumn ? width : rows, count);

  function entries(visit: EntryVisitor): void {
    let entry = 0;
    let line = 0;
    for (const [values, indices, lines] of inStep(vectors)) {
      for (let i = 0; i < values.length; i++, entry++) {
        if (offsets) while (entry === offsets[line + 1]) line++;
        else line = lines[i];
        if (isByColumn) visit(indices[i], line, values[i]);
        else visit(line, indices[i], values[i]);
      }
    }
  }
  return { file, rows, width, count, data, entries };
}

/** What `scipy.sparse.save_npz` writes. */
export function openScipy(npz: Archive, formats = ["csr", "csc", "coo"]): StoredSparse {
  const member = npz.find("format.npy");
  const format = (member && readNpyStrings(member)?.[0]) ?? "";
  if (formats.includes(format)) return openSparse(npz, "", format);
  throw damagedMatrix(npz.file, `Its format is ${quoted(format)}, and must be ${formats.join(" or ")}`);
}
