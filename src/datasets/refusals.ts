import { Problem, type ProblemItem } from "../spec/problem.js";

const SHOWN_CHARACTERS = 80;
const KEPT_CHARACTERS = 800;

export const clipped = (text: string): string =>
  text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;

/** A user's text, as a message shows it. */
export const quoted = (text: string): string => JSON.stringify(clipped(text));

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** The first few of some names, quoted. */
export function listed(names: readonly string[], most = 8): string {
  const shown = names.slice(0, most).map(quoted).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Whatever names a file has put in a detail, its start and its advice are kept. */
export function abridged(item: ProblemItem): ProblemItem {
  const { detail } = item;
  if (detail.length <= 2 * KEPT_CHARACTERS) return item;
  return {
    ...item,
    detail: `${detail.slice(0, KEPT_CHARACTERS)}…${detail.slice(-KEPT_CHARACTERS)}`.replace(/\p{Surrogate}/gu, ""),
  };
}

/** An item's detail, led by its file and line. */
export function located({ file, line, detail }: ProblemItem): string {
  if (file === undefined) return detail;
  return `${file}${line === undefined ? "" : ` line ${line}`}: ${detail}`;
}

/** Data that cannot be imported as it is. */
export function refusal(code: string, item: ProblemItem): Problem {
  return new Problem(422, code, located(abridged(item)), [abridged(item)]);
}

export function overLimit(item: ProblemItem): Problem {
  return new Problem(413, "limit-exceeded", located(abridged(item)), [abridged(item)]);
}
