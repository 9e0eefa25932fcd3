import type { ProblemBody, ProblemItem } from "../../spec/problem-reply.js";
import { flagHints } from "../request-flags.js";

const MOST_ITEMS = 10;

function itemLine({ file, line, column, pointer, detail }: ProblemItem): string {
  const place = [file ?? pointer, line && `line ${line}`, column && `column "${column}"`].filter(Boolean).join(" ");
  return `  ${place && `${place}: `}${detail}`;
}

export function problemLines({ detail, status, errors = [] }: ProblemBody): string[] {
  // The detail already tells of a lone error.
  const items = errors.filter((item) => errors.length > 1 || !detail.includes(item.detail));
  const hints = flagHints(detail);
  return [
    `nodewise: ${detail}`,
    ...items.slice(0, MOST_ITEMS).map(itemLine),
    ...(items.length > MOST_ITEMS ? [`  and ${items.length - MOST_ITEMS} more, which --json lists`] : []),
    ...(hints.length > 0 ? [`On the command line, ${hints.join(", and ")}.`] : []),
    ...(status === 401 ? ["Give a key with --key or NODEWISE_KEY."] : []),
  ];
}
