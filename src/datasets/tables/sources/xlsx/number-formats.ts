// A sheet stores dates, durations and padded codes as numbers. Only a cell's format tells them apart.
import { getFormatDateInfo } from "numfmt";
import { timeText } from "../cell-text.js";
import type { XlsxPackage } from "./package.js";

/** Gives a stored number as a clean CSV would spell it. */
export type NumberSpeller = (stored: string) => string;

const DAY_MS = 86_400_000;
/** The serial number of 1 January 1970, in the two systems of dates. */
const SERIAL_OF_1970 = { 1900: 25_569, 1904: 24_107 };
/** The 1900 system counts a 29 February that never was. */
const FIRST_TRUE_SERIAL = 61;
const LAST_SERIAL = 2_958_465;
/** A larger number under a format of only hours and minutes is a date and a time. */
const LONGEST_DURATION_DAYS = 10_000;

/** The formats that a workbook need not define (ECMA-376, 18.8.30), as ranges of ids with a format of their kind. */
const BUILT_IN: [number, number, string][] = [
  [14, 17, "yyyy-mm-dd"],
  [18, 21, "h:mm:ss"],
  [22, 22, "yyyy-mm-dd"],
  [27, 31, "yyyy-mm-dd"],
  [32, 35, "h:mm:ss"],
  [36, 36, "yyyy-mm-dd"],
  [45, 47, "h:mm:ss"],
  [50, 58, "yyyy-mm-dd"],
  [71, 74, "yyyy-mm-dd"],
  [75, 76, "h:mm:ss"],
  [77, 77, "yyyy-mm-dd"],
  [78, 80, "h:mm:ss"],
  [81, 81, "yyyy-mm-dd"],
];

/** Excel stores 1.1 as 1.1000000000000001. Whole numbers keep every digit. */
export const plainNumber: NumberSpeller = (stored) =>
  /^-?\d+$/.test(stored) || Number.isNaN(Number(stored)) ? stored : String(Number(stored));

/** A day's fraction is a double, so a time may come out a millisecond short. */
const milliseconds = (days: number): number => 10 * Math.round((days * DAY_MS) / 10);

function durationText(days: number): string {
  const length = Math.round(Math.abs(days) * DAY_MS);
  const rest = new Date(length).toISOString().slice("1970-01-01T00".length, -1);
  return `${days < 0 ? "-" : ""}${Math.floor(length / 3_600_000)}${rest.replace(/\.?0*$/, "")}`;
}

function spellerOf(format: string, system: 1900 | 1904): NumberSpeller {
  if (/^00+$/.test(format))
    return (stored) => (/^\d+$/.test(stored) ? stored.padStart(format.length, "0") : plainNumber(stored));
  const { type, year, day, seconds } = getFormatDateInfo(format);
  if (type === "none") return plainNumber;
  const showsOnlyTime = !year && !day && (type === "time" || seconds);
  return (stored) => {
    const days = Number(stored);
    if (!(Math.abs(days) <= LAST_SERIAL)) return plainNumber(stored);
    if (showsOnlyTime && (days < LONGEST_DURATION_DAYS || /\[[hms]+\]/i.test(format))) return durationText(days);
    const leap = system === 1900 && days >= 1 && days < FIRST_TRUE_SERIAL ? 1 : 0;
    return timeText(BigInt(milliseconds(days + leap - SERIAL_OF_1970[system])), 3);
  };
}

/** By a cell's style. */
export function numberSpellers(xlsx: XlsxPackage, stylesPart: string, system: 1900 | 1904): NumberSpeller[] {
  const defined = new Map<number, string>();
  const ids: number[] = [];
  let list = "";
  xlsx.visit(stylesPart, {
    open(element, { numFmtId = "0", formatCode = "" }) {
      if (element === "numFmts" || element === "cellXfs") list = element;
      else if (list === "numFmts" && element === "numFmt") defined.set(Number(numFmtId), formatCode);
      else if (list === "cellXfs" && element === "xf") ids.push(Number(numFmtId));
    },
    close(element) {
      if (element === list) list = "";
    },
  });
  const formatOf = (id: number): string =>
    defined.get(id) ?? BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? "General";
  const spellers = new Map([...new Set(ids)].map((id) => [id, spellerOf(formatOf(id), system)]));
  return ids.map((id) => spellers.get(id) ?? plainNumber);
}
