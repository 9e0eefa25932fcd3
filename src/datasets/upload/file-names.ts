// What a file's name says about its part of an upload. The command line and the preview both go by it.

export const MOLECULE_FILE = /\.(sdf?|mol|xyz|extxyz|smi|smiles)(\.(gz|bz2))?$/i;
export const ARCHIVE_FILE = /(?<!\.(csv|tsv|txt|jsonl))\.zip$|\.(tar(\.(gz|bz2))?|tgz|tbz2?|npz)$/i;
export const TABLE_ENDING = /\.(csv|tsv|txt|jsonl|ndjson|parquet|xlsx)(\.(gz|bz2|zip))?$/i;

export const partByEnding = (name: string): "molecules" | "archive" | undefined =>
  MOLECULE_FILE.test(name) ? "molecules" : ARCHIVE_FILE.test(name) ? "archive" : undefined;

export const stemOf = (name: string): string =>
  TABLE_ENDING.test(name) ? name.replace(TABLE_ENDING, "") : name.split(".")[0];

/** Without the characters that a part's name cannot hold. */
export const tableName = (name: string): string => name.replace(/[.@/\\"\p{Cc}]/gu, "_");

/** Of a file among linked tables. */
export function linkedPart(name: string, isAlone: boolean): string {
  if (ARCHIVE_FILE.test(name) || (isAlone && /\.xlsx$/i.test(name))) return "tables";
  const labels = /^labels(?:[-.](.+))?$/i.exec(stemOf(name));
  if (!labels) return `tables.${tableName(stemOf(name))}`;
  return labels[1] ? `labels.${tableName(labels[1])}` : "labels";
}

const wordsOf = (name: string): string => ` ${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;

/** The longest of `names` that a stem holds, as orders-2025-03-01 holds "orders". */
export const nameWithin = (stem: string, names: string[]): string | undefined =>
  names.filter((name) => wordsOf(stem).includes(wordsOf(name))).sort((a, b) => b.length - a.length)[0];
