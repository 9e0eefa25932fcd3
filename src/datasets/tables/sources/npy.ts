import { type NpyArray, npyRows, openNpy, shapeOf, transposed, widthOf } from "../../arrays/npy.js";
import type { InputFile } from "../../context.js";
import { refusal } from "../../refusals.js";
import { doubleText } from "./cell-text.js";
import { matrixTable } from "./matrices.js";
import { rowWriter, type TableSource } from "./source.js";

/** The array as [edges, 2]. */
function asPairs(array: NpyArray): NpyArray {
  const { shape, file } = array;
  const refuse = (detail: string): Error => refusal("invalid-array", { file: file.name, detail });
  if (shape.length !== 2 || !shape.includes(2)) {
    throw refuse(`Its shape is ${shapeOf(array)}. Save edges as (2, edges) or (edges, 2).`);
  }
  if (shape[0] === shape[1]) {
    throw refuse("Its shape is (2, 2), so an edge could be a row or a column. Send these two edges as CSV.");
  }
  return shape[1] === 2 ? array : transposed(array);
}

/** Pieces of [some edges, 2] ids. 64-bit integers are read as such, since a double would round them. */
function* idPieces(array: NpyArray): Generator<string[]> {
  const { isFloat, elementBytes, dtype } = array;
  if (isFloat || elementBytes < 8) {
    for (const piece of npyRows(array)) yield Array.from(piece, doubleText);
    return;
  }
  // The low words and the high words are read as two arrays.
  const words = (word: number): NpyArray => ({
    ...array,
    decode(bytes, target) {
      const view = new DataView(bytes);
      const isLittle = dtype[0] !== ">";
      const offset = 4 * (isLittle ? word : 1 - word);
      for (let i = 0; i < target.length; i++) target[i] = view.getUint32(8 * i + offset, isLittle);
    },
  });
  const highs = npyRows(words(1));
  for (const lows of npyRows(words(0))) {
    const high: Float64Array = highs.next().value;
    yield Array.from(lows, (low, i) => {
      if (high[i] < 2 ** 21) return String(high[i] * 2 ** 32 + low);
      const bits = (BigInt(high[i]) << 32n) | BigInt(low);
      return String(dtype[1] === "i" ? BigInt.asIntN(64, bits) : bits);
    });
  }
}

export function openNpyTable(file: InputFile, kind: string): TableSource {
  const array = openNpy(file);
  if (kind !== "edges") {
    const rows = array.shape[0];
    const width = widthOf(array);
    if (width > 0) return matrixTable({ file: file.name, rows, width, pieces: () => npyRows(array) }, kind);
    throw refusal("invalid-array", { file: file.name, detail: `Its shape is ${shapeOf(array)}. Give it a column.` });
  }
  const pairs = asPairs(array);
  return {
    names: ["src", "dst"],
    async rows(visit, misfit) {
      const write = rowWriter();
      let line = 0;
      for (const ids of idPieces(pairs)) {
        for (let at = 0; at < ids.length; at += 2) {
          const ends = [ids[at], ids[at + 1]];
          const value = array.isFloat ? ends.find((id) => !Number.isSafeInteger(Number(id))) : undefined;
          if (value === undefined) visit(write(++line, ends));
          else misfit?.({ line: ++line, value, detail: `${value} is not an exact id. Save the edges as integers.` });
        }
      }
    },
  };
}
