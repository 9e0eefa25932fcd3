import { numberIn, truthIn } from "../../spec/cells.js";
import type { Row } from "./row.js";

/** Columns of flags, such as `train_mask`, that together give a split. */
export type Masks = { cell: number; split: string }[];

/** What a split column would say. Two flags, or a cell that is no flag, give words that are no split. */
export function maskedSplit(row: Row, masks: Masks): string {
  if (masks.length === 0) return "";
  const words = masks.flatMap(({ cell, split }) => {
    const text = row.text(cell);
    const flag = Number(truthIn(text) ?? numberIn(text) ?? -1);
    if (flag === 0 || Number.isNaN(flag)) return [];
    return flag === 1 ? split : `${split}_mask=${text}`;
  });
  return words.join(" and ");
}
