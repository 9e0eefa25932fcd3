import { viewArray } from "../../storage/arrays.js";
import type { Columns } from "../data.js";

/** For each row: 1 for a cell such as >10000, −1 for one such as <0.5, or 0. Nothing for a column without bounds. */
export function boundSides({ bounds }: Pick<Columns, "bounds">, column: string): Int32Array | undefined {
  const stored = bounds?.find(({ name }) => name === column);
  return stored && viewArray(stored.sides, Int32Array);
}
