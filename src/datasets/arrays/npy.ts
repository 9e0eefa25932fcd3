// NumPy's .npy files, read as rows of doubles in pieces, whatever their dtype, byte order and axis order.

import fs from "node:fs";
import { withOpenFile } from "../../engine/storage/files.js";
import { LIMITS } from "../../spec/limits.js";
import type { InputFile } from "../context.js";
import { readHead } from "../file-bytes.js";
import { counted, overLimit, quoted, refusal } from "../refusals.js";
import { readInto } from "../store/array-files.js";
import { DECODERS, swapBytes } from "./dtypes.js";

const MAGIC = "\x93NUMPY";
const MAX_HEADER_BYTES = 1 << 16;
const PIECE_VALUES = 1 << 20;

export interface NpyArray {
  file: InputFile;
  shape: number[];
  /** The first axis varies fastest. */
  fortran: boolean;
  /** As NumPy spells it, such as "<i8". */
  dtype: string;
  isFloat: boolean;
  elementBytes: number;
  dataStart: number;
  /** Decodes the first `target.length` elements of `bytes`, which it may rewrite. */
  decode(bytes: ArrayBuffer, target: Float64Array): void;
}

const product = (sizes: number[]): number => sizes.reduce((a, b) => a * b, 1);

/** Values in a row: all axes but the first, flattened. */
export const widthOf = ({ shape }: NpyArray): number => product(shape.slice(1));

export const shapeOf = ({ shape }: NpyArray): string => `(${shape.join(", ")})`;

export const transposed = (array: NpyArray): NpyArray => ({
  ...array,
  shape: array.shape.toReversed(),
  fortran: !array.fortran,
});

const refuser =
  (file: InputFile) =>
  (code: string, fault: string): Error =>
    refusal(code, { file: file.name, detail: `${fault} Save an array of numbers with numpy.save.` });

export function readNpyHeader(file: InputFile): {
  dtype: string;
  shape: number[];
  fortran: boolean;
  dataStart: number;
} {
  const refuse = refuser(file);
  const head = readHead(file.path, MAX_HEADER_BYTES);
  if (head.length < 12 || head.toString("latin1", 0, 6) !== MAGIC) {
    throw refuse("unknown-format", "This is not a .npy file.");
  }
  const dataStart = head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
  const header = head.toString("latin1", head[6] === 1 ? 10 : 12, dataStart);
  const descr = /'descr':\s*(?:'([^']*)'|\[)/.exec(header);
  const order = /'fortran_order':\s*(True|False)/.exec(header);
  const sizes = /'shape':\s*\(([\d\s,L]*)\)/.exec(header);
  if (!descr || !order || !sizes) throw refuse("damaged-file", "Its header is damaged.");
  const shape = (sizes[1].match(/\d+/g) ?? []).map(Number);
  return { dtype: descr[1] ?? "structured", shape, fortran: order[1] === "True", dataStart };
}

/** The strings of an array of fixed-width bytes or UTF-32; undefined for any other dtype. */
export function readNpyStrings(file: InputFile): string[] | undefined {
  const { dtype, shape, dataStart } = readNpyHeader(file);
  if (!/^(\|S|<U)[1-9]\d*$/.test(dtype)) return undefined;
  const size = Number(dtype.slice(2)) * (dtype[1] === "U" ? 4 : 1);
  const bytes = fs.readFileSync(file.path).subarray(dataStart);
  if (bytes.length !== product(shape) * size) throw refuser(file)("damaged-file", "Its size does not fit its header.");
  return Array.from({ length: product(shape) }, (_, i) => {
    const cell = bytes.subarray(i * size, (i + 1) * size);
    let text = dtype[1] === "S" ? cell.toString() : "";
    for (let at = 0; dtype[1] === "U" && at < size; at += 4) {
      text += String.fromCodePoint(Math.min(cell.readUInt32LE(at), 0x10ffff));
    }
    return text.replace(/(?<!\0)\0+$/, "");
  });
}

export function openNpy(file: InputFile): NpyArray {
  const refuse = refuser(file);
  const { dtype, shape, fortran, dataStart } = readNpyHeader(file);
  if (dtype === "|O") throw refuse("unsafe-pickle", 'Its dtype, "|O", means pickled objects, which are never loaded.');
  const decoder = DECODERS.get(dtype.slice(1));
  if (!decoder) throw refuse("unknown-format", `Its dtype, ${quoted(dtype)}, is not an integer, float or boolean.`);
  if (shape.length === 0) throw refuse("invalid-array", "It holds a single value, not rows.");
  const elementBytes = Number(dtype.slice(2));
  const expected = dataStart + product(shape) * elementBytes;
  const actual = fs.statSync(file.path).size;
  if (actual !== expected) {
    throw refuse("damaged-file", `It has ${counted(actual, "byte")}, and its header calls for ${expected}.`);
  }

  const decode = (bytes: ArrayBuffer, target: Float64Array): void => {
    if (dtype[0] === ">") swapBytes(Buffer.from(bytes, 0, target.length * elementBytes), elementBytes);
    decoder(bytes, target);
  };
  return {
    file,
    shape,
    fortran,
    dtype,
    isFloat: dtype[1] === "f",
    elementBytes,
    dataStart,
    decode,
  };
}

/** Where a row's `column`th value lies among the columns of a Fortran-ordered file. */
function fortranColumn(shape: number[], column: number): number {
  let rest = column;
  let index = 0;
  for (let axis = shape.length - 1; axis > 0; axis--) {
    index = index * shape[axis] + (rest % shape[axis]);
    rest = Math.floor(rest / shape[axis]);
  }
  return index;
}

/** Pieces of [some rows, width], row-major and in order. Each overwrites the one before. */
export function* npyRows(array: NpyArray): Generator<Float64Array> {
  const { file, shape, elementBytes, dataStart } = array;
  const width = widthOf(array);
  if (width > LIMITS.columns) {
    const detail = `A row may have at most ${counted(LIMITS.columns, "value")}, and its shape is ${shapeOf(array)}.`;
    throw overLimit({ file: file.name, detail });
  }
  const step = Math.min(shape[0], Math.floor(PIECE_VALUES / width));
  const values = new Float64Array(step * width);
  const bytes = new ArrayBuffer(values.length * elementBytes);
  const read = (descriptor: number, element: number, target: Float64Array): void => {
    readInto(descriptor, dataStart + element * elementBytes, new Uint8Array(bytes, 0, target.length * elementBytes));
    array.decode(bytes, target);
  };
  const strip = array.fortran && width > 1 ? new Float64Array(step) : undefined;
  for (let first = 0; first < shape[0]; first += step) {
    const rows = Math.min(step, shape[0] - first);
    const piece = values.subarray(0, rows * width);
    withOpenFile(file.path, (descriptor) => {
      if (!strip) read(descriptor, first * width, piece);
      for (let column = 0; strip && column < width; column++) {
        read(descriptor, fortranColumn(shape, column) * shape[0] + first, strip.subarray(0, rows));
        for (let row = 0; row < rows; row++) piece[row * width + column] = strip[row];
      }
    });
    yield piece;
  }
}

/** All of an array that is known to be small, row-major. */
export function readNpy(array: NpyArray): Float64Array {
  const values = new Float64Array(product(array.shape));
  let at = 0;
  for (const piece of npyRows(array)) {
    values.set(piece, at);
    at += piece.length;
  }
  return values;
}
