// Numbers as people write them: 1.234,5 and 1 200, −4 and (4), $3, 7% and 1:30:00.
import { DECIMAL } from "../../spec/cells.js";

export type DecimalMark = "." | ",";

export interface SpelledNumber {
  /** As a program writes it. A percentage is a fraction of 1, and a duration is in seconds. */
  plain: string;
  /** A currency sign, "%", DURATION, or empty. */
  unit: string;
}

export const DURATION = "h:mm:ss";

const LONGEST = 64;
const CLOCK = /^(-?)(\d{1,9}):([0-5]\d):([0-5]\d)(?:[.,](\d+))?$/;
const BOUND = /^(?:[<>]=?|=[<>]|[≤≥≦≧＜＞~≈])(.+)$/;
const DRESSED = /^([+-]?)(\p{Sc}?)\s?([+-]?)([\d.,](?:[\d.,'’\s]*\d)?\.?)(?:e([+-]?\d+))?\s?([%\p{Sc}]?)$/iu;
/** In threes, or as in India: 12,34,567. */
const GROUPED = /^[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*$|^[1-9]\d?(,\d\d)+,\d{3}$/;

function duration(text: string): SpelledNumber | undefined {
  const match = CLOCK.exec(text);
  if (!match) return undefined;
  const [, sign, hours, minutes, seconds, fraction] = match;
  const whole = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
  return { plain: `${sign}${whole}${fraction === undefined ? "" : `.${fraction}`}`, unit: DURATION };
}

/** Nothing if the cell is no number under this decimal mark. */
export function spelledNumber(cell: string, mark: DecimalMark): SpelledNumber | undefined {
  if (cell.length > LONGEST) return undefined;
  const text = cell
    .trim()
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    // A spreadsheet's mark for text, and accountants' negatives.
    .replace(/^'/, "")
    .replace(/^(\p{Sc}?)\s*\((.*)\)$/u, "-$1$2")
    .replace(/^(.*[.,]\d+)-$/, "-$1");
  const match = DRESSED.exec(text);
  if (!match) return duration(text);
  const [, sign, before, innerSign, digits, exponent, after] = match;
  const [whole, fraction, extra] = digits.split(mark);
  if (extra !== undefined || (before && after) || !(/^\d*$/.test(whole) || GROUPED.test(whole))) return undefined;
  const size = whole.replace(/\D/g, "") + (fraction === undefined ? "" : `.${fraction}`);
  const plain = sign + innerSign + size;
  if (!DECIMAL.test(plain)) return undefined;
  if (after === "%") return { plain: String(Number(`${plain}e${Number(exponent ?? 0) - 2}`)), unit: after };
  return { plain: exponent === undefined ? plain : `${plain}e${exponent}`, unit: before || after };
}

/** A measurement that is known only to lie beyond or near a number, such as >10000 or ≤ 0,5. */
export function isBound(cell: string): boolean {
  const limit = BOUND.exec(cell.trim())?.[1];
  return limit !== undefined && (spelledNumber(limit, ".") ?? spelledNumber(limit, ",")) !== undefined;
}
