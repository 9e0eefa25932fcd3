// Several numbers in one cell: "[1, 2]", "1,2", "1 2" or "1;2".

import { NOT_NUMERIC, readDecimal } from "./numbers.js";
import type { Row } from "./row.js";

const COMMA = 0x2c;
const SEMICOLON = 0x3b;
const SPACE = 0x20;
const CLOSING = new Map([..."[({"].map((open, i) => [open.charCodeAt(0), "])}".charCodeAt(i)]));

/** A comma parts values only if nothing else does, so that "1,5 2,5" and "1,5;2,5" hold two. */
function separatorIn(bytes: Buffer, start: number, end: number): number {
  let separator = COMMA;
  for (let at = start; at < end; at++) {
    if (bytes[at] === SEMICOLON) return SEMICOLON;
    if (bytes[at] > SPACE) continue;
    if (bytes[at - 1] === COMMA || bytes[at + 1] === COMMA) return COMMA;
    separator = SPACE;
  }
  return separator;
}

/** Puts a cell's numbers in `values`, which it empties first. False if the cell is no vector. */
export function readVector({ bytes, starts, ends }: Row, cell: number, values: number[]): boolean {
  let at = starts[cell];
  let end = ends[cell];
  const trim = (): void => {
    while (at < end && bytes[at] <= SPACE) at++;
    while (at < end && bytes[end - 1] <= SPACE) end--;
  };
  trim();
  const isBracketed = end - at > 1 && CLOSING.get(bytes[at]) === bytes[end - 1];
  if (isBracketed) [at, end] = [at + 1, end - 1];
  trim();
  const separator = separatorIn(bytes, at, end);
  values.length = 0;
  for (; at < end; at++) {
    while (bytes[at] <= SPACE) at++;
    const start = at;
    let hasComma = false;
    for (; at < end && (separator === SPACE ? bytes[at] > SPACE : bytes[at] !== separator); at++) {
      hasComma ||= bytes[at] === COMMA;
    }
    const value = readDecimal(bytes, start, at, hasComma ? "," : undefined);
    // The dash of "18 - 25" is no missing value.
    if (value === NOT_NUMERIC || (Number.isNaN(value) && at - start < 2)) return false;
    values.push(value);
  }
  return values.length > (isBracketed ? 0 : 1);
}
