// Lists that stand for sets of labels, as Parquet holds them and as Python prints them.
import { LABEL_SEPARATOR } from "../../spec/cells.js";

const NUMBERS = /^\[[\s\d.,eE+-]*\]$/;
const QUOTED = /'([^']*)'|"([^"]*)"/g;
const EMPTY = /^\[\s*\]$/;

/** "['a', 'b']" is "a|b", and "[]" is "|". With `takesNumbers`, "[3, 7]" is "3|7". Nothing for any other cell. */
export function listAsSet(cell: string, takesNumbers: boolean): string | undefined {
  const text = cell.trim();
  let labels: string[];
  if (takesNumbers && NUMBERS.test(text)) labels = text.match(/[^\s,[\]]+/g) ?? [];
  else if (EMPTY.test(text.replace(QUOTED, "").replaceAll(",", ""))) {
    labels = Array.from(text.matchAll(QUOTED), ([, single, double]) => single ?? double);
  } else return undefined;
  return labels.join(LABEL_SEPARATOR) || LABEL_SEPARATOR;
}
