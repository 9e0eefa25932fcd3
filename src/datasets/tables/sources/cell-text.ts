// Typed values as a clean CSV would spell them.
import { isUtf8 } from "node:buffer";
import { LABEL_SEPARATOR } from "../../../spec/cells.js";

export const doubleText = (value: number): string => (Number.isNaN(value) ? "" : String(value));

/** The shortest text that reads back as this float32: 0.1, not 0.10000000149011612. */
export function float32Text(value: number): string {
  if (Object.is(value, -0)) return "-0";
  if (Number.isSafeInteger(value) || !Number.isFinite(value)) return doubleText(value);
  for (let digits = 6; ; digits++) {
    const near = Number(value.toPrecision(digits));
    if (Math.fround(near) === value || digits === 9) return String(near);
  }
}

/** ISO 8601 in UTC, from ticks since 1970, of which a second has 10^digits. Midnight is written as its date. */
export function timeText(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const date = new Date(1000 * Number((ticks - fraction) / perSecond));
  if (Number.isNaN(date.getTime())) return String(ticks);
  const decimals = `.${String(fraction).padStart(digits, "0")}`.replace(/\.?0*$/, "");
  return `${date.toISOString().slice(0, -5)}${decimals}Z`.replace("T00:00:00Z", "");
}

export const vectorText = (cells: string[]): string => `[${cells.map((cell) => cell || "NaN").join(", ")}]`;

const isNumeric = (item: unknown): boolean => item == null || typeof item === "number" || typeof item === "bigint";

/** A list of numbers is a vector, a list of words is a set of labels, and anything else nested stays JSON. */
export function cellText(value: unknown, numberText = doubleText): string {
  if (typeof value === "string") return value;
  if (typeof value === "number") return numberText(value);
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return String(value);
  if (value instanceof Date) return timeText(BigInt(value.getTime()), 3);
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? "utf8" : "hex");
  if (Array.isArray(value)) {
    if (value.length === 0) return "[]";
    if (value.every(isNumeric)) return vectorText(value.map((item) => cellText(item, numberText)));
    if (value.every((item) => typeof item === "boolean")) return vectorText(value.map((item) => String(Number(item))));
    if (value.every((item) => typeof item === "string")) return value.join(LABEL_SEPARATOR);
  }
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));
}
