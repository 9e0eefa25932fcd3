// Most large tables are plain numbers throughout, and a survey of every row would take as long as storing them. So a
// survey may stop early, and the import starts again without the shortcut if a later cell proves it wrong.
import { layoutFor } from "../columns/matrix.js";
import type { ImportContext } from "../context.js";
import type { Evidence } from "./evidence.js";
import { Shape } from "./numbers.js";

export const SHORTCUT_ROWS = 4096;

/** A cell that the first rows did not foretell. */
export class WrongShortcut extends Error {}

/** Whether the rows so far are dense, plain numbers, which more of the same could not make read in another way. */
export function isPlain(columns: Evidence[], rows: number): boolean {
  const isPlainColumn = ({ column, numbers, filled, spelled, shapes, emptyLists, mayBeDays }: Evidence): boolean =>
    (column.role === "label" || (column.type ?? "number") === "number") &&
    !mayBeDays &&
    numbers > 0 &&
    numbers === filled &&
    spelled + emptyLists + shapes[Shape.comma].count + shapes[Shape.openComma].count === 0;
  const stored = columns.filter(({ column }) => column.role !== "label");
  const zeros = stored.reduce((sum, evidence) => sum + evidence.shapes[Shape.zero].count + evidence.zeros, 0);
  const cells = rows * stored.length;
  return columns.every(isPlainColumn) && layoutFor(cells - zeros, cells) === "dense";
}

/** `read` may run twice. The files of a first run stay in the draft, which publishes only those that are named. */
export async function withShortcut<T>(
  context: ImportContext,
  read: (context: ImportContext) => Promise<T>,
): Promise<T> {
  const warned = context.warnings.length;
  try {
    return await read({ ...context, shortcut: true });
  } catch (error) {
    if (!(error instanceof WrongShortcut)) throw error;
    context.warnings.length = warned;
    return read(context);
  }
}
