import { numberIn } from "../../spec/cells.js";
import type { Row } from "./scanner.js";

/** What `readNumber` returns for a cell that is no number. No float32 has this value. */
export const NOT_NUMERIC = Number.MAX_VALUE;

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const FORMATTED =
  /^['(]?[+−-]?([$€£¥]\s?)?[+−-]?(\d+|\d{1,3}([.,'’\s]\d{2,3})*[.,'’\s]\d{3})([.,]\d+)?(e[+-]?\d+)?(\s?[%$€£¥])?[)-]?$/i;

function readDecimal(row: Row, cell: number): number {
  const { bytes } = row;
  const end = row.ends[cell];
  let at = row.starts[cell];
  const negative = bytes[at] === 0x2d;
  if (negative) at++;
  const first = at;
  let digits = 0;
  let point = -1;
  for (; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (bytes[at] === 0x2e && point < 0) point = at;
    else break;
  }
  const count = at - first - (point < 0 ? 0 : 1);
  let power = point < 0 ? 0 : point + 1 - at;
  // The exponent as C and NumPy print it: e, a sign and two digits.
  if (at + 4 === end && (bytes[at] | 0x20) === 0x65 && (bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d)) {
    const tens = bytes[at + 2] - 0x30;
    const units = bytes[at + 3] - 0x30;
    if (tens >= 0 && tens <= 9 && units >= 0 && units <= 9) {
      power += (0x2c - bytes[at + 1]) * (10 * tens + units);
      at = end;
    }
  }
  if (at < end || count === 0 || count > 22 || Math.abs(power) > 22) return numberIn(row.text(cell)) ?? NOT_NUMERIC;
  // Past 15 digits this is off by a few units in a double's last place, far below float32's.
  const size = power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
  return Math.fround(negative ? -size : size);
}

/** A cell as float32: NaN if it is blank or a word for that, infinite if it is too large, else NOT_NUMERIC. */
export function readNumber(row: Row, cell: number): number {
  const at = row.starts[cell];
  const length = row.ends[cell] - at;
  // Small enough to be inlined, as wide tables are nearly all zeros.
  if (length === 1 && row.bytes[at] === 0x30) return 0;
  return length === 0 ? Number.NaN : readDecimal(row, cell);
}

/** A number dressed for people, such as "1,5", "1 200", "$3" or "7%", whose value we will not guess. */
export const isFormattedNumber = (cell: string): boolean => cell.length < 64 && FORMATTED.test(cell.trim());

/** A cell of digits, perhaps written as a float; NaN for anything else. */
export function readIndex(row: Row, cell: number): number {
  const { bytes, starts, ends } = row;
  let value = 0;
  for (let at = starts[cell]; at < ends[cell]; at++) {
    const digit = bytes[at] - 0x30;
    if (digit < 0 || digit > 9) return row.isBlank(cell) ? Number.NaN : Number(row.text(cell));
    value = value * 10 + digit;
  }
  return starts[cell] === ends[cell] ? Number.NaN : value;
}
