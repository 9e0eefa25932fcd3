// NumPy arrays and SciPy CSR matrices, from what their pickles record.
import type { InputFile } from "../context.js";
import { refusal } from "../refusals.js";
import { DECODERS, swapBytes } from "./dtypes.js";
import { Instance, readPickle } from "./pickle.js";
import { checkOffsets, damagedMatrix } from "./sparse.js";

export interface PickledMatrix {
  rows: number;
  width: number;
  /** Visits the cells of a row that are not zero. */
  row(index: number, visit: (column: number, value: number) => void): void;
}

export const unexpected = ({ name }: InputFile, what: string): Error =>
  refusal("invalid-array", { file: name, detail: `It does not hold ${what}. Use the file as it was published.` });

const stateOf = (value: unknown): unknown[] =>
  value instanceof Instance && Array.isArray(value.state) ? value.state : [];
const textOf = (value: unknown): string => (Buffer.isBuffer(value) ? value.toString("latin1") : "");
const isShape = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((size) => Number.isInteger(size) && size >= 0);

function decodeArray(file: InputFile, value: unknown): { shape: number[]; fortran: boolean; values: Float64Array } {
  const [, shape, dtype, fortran, data] = stateOf(value);
  const code = dtype instanceof Instance ? textOf(dtype.args[0]) : "";
  const decode = DECODERS.get(code);
  const size = Number(code.slice(1));
  if (!decode || !isShape(shape) || !Buffer.isBuffer(data) || data.length !== shape.reduce((a, b) => a * b, size)) {
    throw unexpected(file, "an array of numbers");
  }
  const { buffer } = new Uint8Array(data);
  if (textOf(stateOf(dtype)[1]) === ">") swapBytes(Buffer.from(buffer), size);
  const values = new Float64Array(data.length / size);
  decode(buffer, values);
  return { shape, fortran: Boolean(fortran), values };
}

function denseMatrix(file: InputFile, value: unknown): PickledMatrix {
  const { shape, fortran, values } = decodeArray(file, value);
  const [rows, width] = shape;
  if (shape.length !== 2 || width === 0) throw unexpected(file, "a matrix");
  const row: PickledMatrix["row"] = (index, visit) => {
    for (let column = 0; column < width; column++) {
      const cell = values[fortran ? column * rows + index : index * width + column];
      if (cell !== 0) visit(column, cell);
    }
  };
  return { rows, width, row };
}

export function readPickledMatrix(file: InputFile): PickledMatrix {
  const value = readPickle(file);
  if (!(value instanceof Instance && value.state instanceof Instance)) return denseMatrix(file, value);
  const { items } = value.state;
  const shape = items.get("_shape");
  if (!isShape(shape) || shape.length !== 2 || shape[1] === 0) throw unexpected(file, "a CSR matrix");
  const [offsets, indices, data] = ["indptr", "indices", "data"].map((key) => decodeArray(file, items.get(key)).values);
  if (indices.length !== data.length) throw damagedMatrix(file, "Its values and their indices differ in number");
  const stray = indices.find((column) => !Number.isInteger(column) || column < 0 || column >= shape[1]);
  if (stray !== undefined) throw damagedMatrix(file, `It names column ${stray} of ${shape[1]}`);
  checkOffsets(file, offsets, shape[0], data.length);
  const row: PickledMatrix["row"] = (index, visit) => {
    for (let at = offsets[index]; at < offsets[index + 1]; at++) visit(indices[at], data[at]);
  };
  return { rows: shape[0], width: shape[1], row };
}
