// One JSON object a line. The columns are all the keys, in the order in which they first appear.
import { LIMITS } from "../../../spec/limits.js";
import type { InputFile } from "../../context.js";
import { refusal } from "../../refusals.js";
import { cellText } from "./cell-text.js";
import { eachLine } from "./lines.js";
import { type DeclaredType, isZeroPadded, rowWriter, type TableSource } from "./source.js";

/** A string that is never closed is one token, or each of its quotes would start another search. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}:]|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
/** What JSON.parse would round (ids past 2^53), respell (1.10), reorder (numeric keys) or refuse (Python's NaN). */
const NEEDS_CARE = /\d{16}|\.\d*0\s*[,}]|\d[eE]|"\d+"\s*:|NaN|Infinity/;
/** Nested values are spelled by recursion. */
const MAX_DEPTH = LIMITS.jsonDepth;
const LONE_SURROGATE = /\p{Surrogate}/u;

export const isJsonLines = (head: string): boolean => /^\s*(\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:/.test(head);

/** Quotes the object's own numbers, so that they keep their digits, and lists its keys in order. */
function guarded(text: string, keys: string[]): string {
  let depth = 0;
  let previous = "";
  return text.replace(TOKEN, (token) => {
    if (token === ":" && depth === 1) keys.push(JSON.parse(previous));
    previous = token;
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token === "NaN") return "null";
    else if (token.endsWith("Infinity")) return token.replace("Infinity", "1e999");
    else if (depth === 1 && token !== ":" && token[0] !== '"') return `"${token}"`;
    return token;
  });
}

const isDeeper = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || (Array.isArray(value) ? value : Object.values(value)).some((item) => isDeeper(item, depth - 1)));

/** A line's keys and values, or what is wrong with it. */
function fieldsOf(text: string): [string, unknown][] | string {
  if (text[0] !== "{") return "The line is not a JSON object.";
  try {
    const keys: string[] = [];
    const object: Record<string, unknown> = JSON.parse(NEEDS_CARE.test(text) ? guarded(text, keys) : text);
    if (text.length > 2 * MAX_DEPTH && isDeeper(object, MAX_DEPTH))
      return `The line is nested over ${MAX_DEPTH} levels deep.`;
    const fields = keys.length > 0 ? keys.map((key): [string, unknown] => [key, object[key]]) : Object.entries(object);
    const broken = text.includes("\\u") && fields.some(([, value]) => LONE_SURROGATE.test(cellText(value)));
    return broken ? "A string holds half of a surrogate pair." : fields;
  } catch (error) {
    return `The line is not valid JSON (${(error as Error).message}).`;
  }
}

export async function openJsonLines(file: InputFile): Promise<TableSource> {
  const cells = new Map<string, number>();
  const declaredTypes: DeclaredType[] = [];
  let isFirst = true;
  await eachLine(file, (text, line) => {
    if (isFirst && (text[0] === "[" || text === "{")) {
      const detail = 'This is one JSON document. Write an object on each line (pandas: orient="records", lines=True).';
      throw refusal("unknown-format", { file: file.name, line, detail });
    }
    isFirst = false;
    const fields = fieldsOf(text);
    if (typeof fields === "string" || cells.size > LIMITS.columns) return;
    for (const [key, value] of fields) {
      const cell = cells.get(key) ?? cells.size;
      cells.set(key, cell);
      // Many programs quote their numbers in JSON, so quotes alone do not make text.
      if (typeof value === "string" && isZeroPadded(value)) declaredTypes[cell] = "text";
    }
  });
  if (cells.size === 0) {
    throw refusal("malformed-table", { file: file.name, detail: "No line is valid JSON. Write an object on each." });
  }
  return {
    names: [...cells.keys()],
    declaredTypes,
    rows(visit, misfit) {
      const write = rowWriter();
      const texts = new Array<string>(cells.size);
      return eachLine(file, (text, line) => {
        const fields = fieldsOf(text);
        if (typeof fields === "string") return misfit?.({ line, detail: `${fields} Write one object on each line.` });
        texts.fill("");
        for (const [key, value] of fields) texts[cells.get(key) as number] = cellText(value);
        const row = write(line, texts);
        if (!row.isBlankFrom(0)) visit(row);
      });
    },
  };
}
