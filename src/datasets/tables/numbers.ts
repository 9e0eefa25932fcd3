import { numberIn } from "../../spec/cells.js";
import type { Row } from "./row.js";
import { type DecimalMark, spelledNumber } from "./spelled-numbers.js";

/** What `readNumber` returns for a cell that is no number. No float32 has this value. */
export const NOT_NUMERIC = Number.MAX_VALUE;

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

function readText(text: string, mark?: DecimalMark): number {
  const spelled = mark && spelledNumber(text, mark);
  if (spelled) return Math.fround(Number(spelled.plain));
  // Beside decimal commas, 1.5 is a slip.
  return (mark === "," && text.includes(".") ? undefined : numberIn(text)) ?? NOT_NUMERIC;
}

/** As `readNumber`, of `bytes[start, end)`. */
export function readDecimal(bytes: Buffer, start: number, end: number, mark?: DecimalMark): number {
  const markByte = mark === "," ? 0x2c : 0x2e;
  let at = start;
  const negative = bytes[at] === 0x2d;
  if (negative) at++;
  const first = at;
  let digits = 0;
  let point = -1;
  for (; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (bytes[at] === markByte && point < 0) point = at;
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
  if (at < end || count === 0 || count > 22 || Math.abs(power) > 22) {
    return readText(bytes.toString("utf8", start, end), mark);
  }
  // Past 15 digits this is off by a few units in a double's last place, far below float32's.
  const size = power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
  return Math.fround(negative ? -size : size);
}

/**
 * A cell as float32: NaN if it is blank or a word for that, infinite if it is too large, else NOT_NUMERIC. With a
 * `mark`, it may be spelled for people.
 */
export function readNumber(row: Row, cell: number, mark?: DecimalMark): number {
  const at = row.starts[cell];
  const length = row.ends[cell] - at;
  // Small enough to be inlined, as wide tables are nearly all zeros.
  if (length === 1 && row.bytes[at] === 0x30) return 0;
  return length === 0 ? Number.NaN : readDecimal(row.bytes, at, at + length, mark);
}

/** As float64, a cell that `readNumber` read as the finite `rounded`. */
export function readExactNumber(row: Row, cell: number, rounded: number, mark?: DecimalMark): number {
  // Seven digits of a whole number fit a float32.
  const isShort = row.ends[cell] - row.starts[cell] <= 7 && Math.abs(rounded) < 1e7;
  if (isShort && Number.isInteger(rounded)) return rounded;
  const text = row.text(cell);
  const plain = mark === "," ? Number.NaN : Number(text);
  return Number.isNaN(plain) ? Number(spelledNumber(text, mark ?? ".")?.plain ?? rounded) : plain;
}

/**
 * Reads `cells` into `numbers` for as long as they are up to nine digits with perhaps a sign and a point, and returns the
 * place of the first that is not. One loop for a whole row is twice as fast as a call for each cell.
 */
export function readShortNumbers(
  { bytes, starts, ends }: Row,
  cells: Int32Array,
  numbers: Float32Array,
  from: number,
): number {
  for (let i = from; i < cells.length; i++) {
    const end = ends[cells[i]];
    const start = starts[cells[i]];
    const first = bytes[start] === 0x2d ? start + 1 : start;
    if (end <= first || end - first > 9) return i;
    let digits = 0;
    let places = -1;
    for (let at = first; at < end; at++) {
      const digit = bytes[at] - 0x30;
      if (digit >= 0 && digit <= 9) digits = (digits * 10 + digit) | 0;
      else if (digit === -2 && places < 0 && end - first > 1) places = end - at - 1;
      else return i;
    }
    numbers[i] = (1 - 2 * (first - start)) * (places > 0 ? digits / POWERS_OF_TEN[places] : digits);
  }
  return cells.length;
}

/** What a glance at a cell's bytes tells. The mark of an open one, such as 1.234, may also part thousands. */
export const Shape = { zero: 0, blank: 1, whole: 2, point: 3, openPoint: 4, comma: 5, openComma: 6, other: 7 } as const;
export const SHAPES = 8;

export function shapeOf(bytes: Buffer, start: number, end: number): number {
  if (start === end) return Shape.blank;
  const first = bytes[start] === 0x2d ? start + 1 : start;
  let at = first;
  let mark = -1;
  let size = 0;
  for (; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >= 0 && digit <= 9) size |= digit;
    else if (mark < 0 && (bytes[at] === 0x2e || bytes[at] === 0x2c)) mark = at;
    else break;
  }
  if (at === first || mark === first || mark === at - 1) return Shape.other;
  const digitsEnd = at;
  if (at < end) {
    if ((bytes[at++] | 0x20) !== 0x65) return Shape.other;
    if (bytes[at] === 0x2b || bytes[at] === 0x2d) at++;
    if (at >= end) return Shape.other;
    for (; at < end; at++) if (bytes[at] < 0x30 || bytes[at] > 0x39) return Shape.other;
  }
  if (mark < 0) return size === 0 ? Shape.zero : Shape.whole;
  const isOpen = digitsEnd === end && mark + 4 === end && mark - first <= 3 && bytes[first] !== 0x30;
  if (bytes[mark] === 0x2e) return isOpen ? Shape.openPoint : Shape.point;
  return isOpen ? Shape.openComma : Shape.comma;
}

/** Of a cell that `shapeOf` found to be a number: whether it has no digit but 0 before its exponent. */
export function isZero(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end && bytes[at] <= 0x39; at++) if (bytes[at] > 0x30) return false;
  return true;
}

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
