// A headerless CSV file of numbers, parsed once into a working file that then reads as a .npy array does.
import type { InputFile } from "../context.js";
import { counted, quoted, refusal } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import { scanRows } from "../tables/delimited.js";
import { NOT_NUMERIC, readIndex, readNumber } from "../tables/numbers.js";
import type { NpyArray } from "./npy.js";

/** Values are float32, but `indices` are doubles: float32 would merge neighbouring node numbers past 2^24. */
export async function readCsvArray(draft: Draft, file: InputFile, holds: "values" | "indices"): Promise<NpyArray> {
  const isValues = holds === "values";
  const type = isValues ? Float32Array : Float64Array;
  const writer = draft.writer<Float32Array | Float64Array>("parsed", type);
  let rows = 0;
  let width = 1;
  let isFloat = false;
  await scanRows(file, (row) => {
    const { line, count } = row;
    if (rows++ === 0 && isValues) width = count;
    if (count !== width) {
      const detail = `The row has ${counted(count, "cell")}. Give every row ${width}.`;
      throw refusal("invalid-array", { file: file.name, line, detail });
    }
    for (let cell = 0; cell < width; cell++) {
      const value = isValues ? readNumber(row, cell) : readIndex(row, cell);
      if (isValues ? value === NOT_NUMERIC : Number.isNaN(value)) {
        const detail = `${quoted(row.text(cell))} is not a number. Write only numbers, with no header.`;
        throw refusal("invalid-array", { file: file.name, line, value: row.text(cell), detail });
      }
      isFloat ||= !Number.isInteger(value) && !Number.isNaN(value);
      writer.push(value);
    }
  });
  return workingArray({ name: file.name, path: writer.finish().file }, type, [rows, width], isFloat);
}

/** A working file of plain values, as an array. */
export function workingArray(
  file: InputFile,
  type: typeof Float32Array | typeof Float64Array,
  shape: number[],
  isFloat: boolean,
): NpyArray {
  return {
    file,
    shape,
    fortran: false,
    dtype: "<f8",
    isFloat,
    elementBytes: type.BYTES_PER_ELEMENT,
    dataStart: 0,
    decode: (bytes, target) => target.set(new type(bytes, 0, target.length)),
  };
}

/** Values in memory, as an array of `width` columns that messages blame on `file`. */
export function arrayOf(draft: Draft, file: InputFile, values: ArrayLike<number>, width = 1): NpyArray {
  const stored = draft.write<Float32Array>("parsed", Float32Array, Float32Array.from(values));
  return workingArray({ name: file.name, path: stored.file }, Float32Array, [values.length / width, width], false);
}
