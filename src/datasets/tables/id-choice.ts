// A wrong guess of the id column makes good rows look bad. So a refusal of rows first questions the guess.
import { Problem, type ProblemItem } from "../../spec/problem.js";
import { quoted } from "../refusals.js";
import type { TablePart } from "./parts.js";
import { isUsual } from "./usual-names.js";

const ROWS_SEEN = 20_000;
const COLUMNS_SEEN = 24;

/** Why the ids of a table of nodes may be in another column than the one that was guessed. */
async function doubtAbout({ table }: TablePart, code: string, errors: ProblemItem[]): Promise<string | undefined> {
  const { names, file, guessed } = table;
  const strays = errors.filter(({ detail }) => code === "unknown-nodes" && detail.includes(` in ${file.name}.`));
  const blamesIds = errors.some((item) => item.file === file.name && item.column === guessed.id);
  if (guessed.id === undefined || (strays.length === 0 && !blamesIds)) return undefined;

  const others = [...names.keys()].filter((cell) => names[cell] !== guessed.id).slice(0, COLUMNS_SEEN);
  const [ids, ...columns] = await table.head([names.indexOf(guessed.id), ...others], ROWS_SEEN);
  const candidates = others
    .map((cell, i) => ({ name: names[cell], values: new Set(columns[i].map((text) => text.trim())) }))
    .filter(({ values }) => values.size === ids.length && !values.has(""));
  if (blamesIds) {
    // Under a header such as "id", a few repeats are the rows' fault.
    if (isUsual("id", guessed.id) && 2 * new Set(ids).size >= ids.length) return undefined;
    const instead = candidates.length > 0 ? `, as ${quoted(candidates[0].name)} does` : "";
    return `it does not tell the rows apart${instead}`;
  }
  const needed = ids.length < ROWS_SEEN ? strays.length / 2 : 1;
  for (const { name, values } of candidates) {
    const held = strays.filter(({ value = "" }) => values.has(value));
    if (held.length >= needed)
      return `${held[0].file} names values of ${quoted(name)}, such as ${quoted(held[0].value ?? "")}`;
  }
  return undefined;
}

/** Throws `error` again, led by any doubt about the ids of these tables of nodes. */
export async function questionIds(error: unknown, parts: TablePart[]): Promise<never> {
  if (!(error instanceof Problem) || !["invalid-rows", "unknown-nodes"].includes(error.code)) throw error;
  const { status, code, message, errors = [] } = error;
  for (const part of parts) {
    const doubt = await doubtAbout(part, code, errors);
    if (!doubt) continue;
    const { file, guessed } = part.table;
    const advice =
      `${file.name}: took ${quoted(guessed.id)} for the id column, but ${doubt}. ` +
      `Name the right column in options.${part.name}.id.`;
    throw new Problem(status, code, `${advice} If the guess was right: ${message}`, errors);
  }
  throw error;
}
