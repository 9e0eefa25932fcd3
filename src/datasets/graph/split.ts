import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import type { NodeTypeReport } from "../../spec/report.js";
import { readPieces } from "../store/array-files.js";

/** The size of each set of a given split, or undefined if it places no node. */
export function countSplit(split: ArrayFile): NodeTypeReport["split"] {
  const sizes = new Float64Array(Object.keys(SPLIT_CODES).length);
  for (const piece of readPieces<Uint8Array>(split, Uint8Array)) {
    for (let i = 0; i < piece.length; i++) sizes[piece[i]]++;
  }
  if (sizes[SPLIT_CODES.none] === split.length) return undefined;
  return { train: sizes[SPLIT_CODES.train], val: sizes[SPLIT_CODES.val], test: sizes[SPLIT_CODES.test] };
}
