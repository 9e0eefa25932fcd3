// What a header says about the table that its column refers to.

const ID_WORDS = ["id", "key", "fk", "pk", "uuid", "guid"];
/** These end the names of keys, and also of other things, as in `line_no`. */
const NUMBER_WORDS = ["no", "nr", "num", "number", "code", "ref", "sku"];
/** As warehouses and exports add to a table's name. */
const TABLE_AFFIXES = ["dim", "fact", "fct", "tbl", "stg", "raw", "table", "dataset", "data", "export"];
const PLURALS: [RegExp, string][] = [
  [/$/, "s"],
  [/(?<=[sxzo]|[cs]h)$/, "es"],
  [/y$/, "ies"],
  [/fe?$/, "ves"],
  [/is$/, "es"],
  [/man$/, "men"],
  [/person$/, "people"],
  [/child$/, "children"],
];

/** How surely a header names a table. Among partial matches, each shared word adds 1. */
export const MATCH = { none: 0, partial: 1, key: 100, table: 200 };

/** `CustomerID`, `customerId` and `customer_id` are all "customer", "id". */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4")
    .toLowerCase()
    .match(/\p{L}+|\d+/gu) ?? [];

/** Without the marks that tell twins apart, as in `team1_id` and `user_a`. */
const mainWords = (name: string): string[] => wordsOf(name).filter((word) => !/^([a-z]|\d+)$/.test(word));

export interface Header {
  /** What it is named after: "billing", "address" for `billing_address_id`. */
  stem: string[];
  /** The kind of word that marks it as a key's. */
  mark?: "id" | "number";
}

export function parseHeader(name: string): Header {
  const words = mainWords(name);
  const last = words.at(-1) ?? "";
  const isLed = ID_WORDS.includes(words[0]) && words[0] !== "key";
  if (ID_WORDS.includes(last)) return { stem: words.slice(isLed ? 1 : 0, -1), mark: "id" };
  if (isLed) return { stem: words.slice(1), mark: "id" };
  return NUMBER_WORDS.includes(last) ? { stem: words.slice(0, -1), mark: "number" } : { stem: words };
}

const isPluralOf = (plural: string, noun: string): boolean =>
  PLURALS.some(([end, ending]) => end.test(noun) && noun.replace(end, ending) === plural);

function isSameNoun(first: string[], second: string[]): boolean {
  const one = first.join("");
  const other = second.join("");
  return one !== "" && other !== "" && (one === other || isPluralOf(one, other) || isPluralOf(other, one));
}

export function tableWords(table: string): string[] {
  const words = wordsOf(table).filter((word) => !TABLE_AFFIXES.includes(word) && !/^\d+$/.test(word));
  return words.length > 0 ? words : wordsOf(table);
}

/** As `parseHeader`, but `customerid` is split too where that gives the table's name. */
export function headerFor(column: string, table: string): Header {
  const header = parseHeader(column);
  const joined = /^(.{3,})(id|key)$/.exec(header.stem.at(-1) ?? "")?.[1];
  if (header.mark || !joined || !isSameNoun([joined], tableWords(table).slice(-1))) {
    const whole = /^(.{3,})(id|key)$/.exec(header.stem.join(""))?.[1];
    return !header.mark && whole && isSameNoun([whole], tableWords(table)) ? { stem: [whole], mark: "id" } : header;
  }
  return { stem: [...header.stem.slice(0, -1), joined], mark: "id" };
}

/** Such as `id`, `code` or `name`, which many tables have for themselves. */
export function isGeneric(column: string): boolean {
  const { stem } = parseHeader(column);
  return stem.length === 0 ? !wordsOf(column).includes("sku") : /^(name|title|index|row|column)$/.test(stem.join(""));
}

/** Equal for two spellings of one header. One without main words has only its own. */
export const headerKey = (name: string): string => mainWords(name).join("") || ` ${name}`;

export const isSameHeader = (one: string, other: string): boolean => headerKey(one) === headerKey(other);

/** One of MATCH, for a column and a table whose key is the column `key`. */
export function nameMatch(column: string, table: string, key?: string): number {
  const { stem } = headerFor(column, table);
  const words = tableWords(table);
  if (isSameNoun(stem, words)) return MATCH.table;
  const isTelling = key !== undefined && !isGeneric(key);
  if (isTelling && isSameHeader(column, key)) return MATCH.key;
  for (const name of isTelling ? [words, parseHeader(key).stem] : [words]) {
    const shared = Math.min(stem.length, name.length);
    if (shared > 0 && isSameNoun(stem.slice(-shared), name.slice(-shared))) return MATCH.partial + shared;
  }
  return MATCH.none;
}

/** A column such as `orders` counts the rows of that table. */
export const isPlural = (column: string): boolean => /(?<![su])s$|people$|children$/.test(wordsOf(column).join(""));

const OWN_ROWS: [column: RegExp, table: RegExp][] = [
  [/^(parent|(in)?replyto)$/, /./],
  [/^(manager|supervisor|boss|mentor|reportsto)$/, /^(employee|staff|worker|agent|people|person|user)s?$/],
  [/^(referrer|referredby|inviter|invitedby)$/, /^(customer|client|user|member|account|people|person)s?$/],
];

/** Whether a header such as `parent_id` usually names another row of the same table. */
export const namesOwnRow = (column: string, table: string): boolean =>
  OWN_ROWS.some(
    ([stem, kind]) => stem.test(parseHeader(column).stem.join("")) && kind.test(tableWords(table).at(-1) ?? ""),
  );

/** As `last_order_id` does. */
export const namesLatestRow = (header: string): boolean =>
  ["last", "latest", "current", "next"].includes(wordsOf(header)[0]);
