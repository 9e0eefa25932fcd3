// pandas saves a data frame's index after its columns or, if it is evenly spaced, only in the file's metadata.
import type { FileMetaData } from "hyparquet";

export interface PandasIndex {
  /** The columns that hold the index, if it has a name. */
  columns: string[];
  /** Row r has the value `start + r * step`. */
  range?: { name: string; start: number; step: number };
}

export const UNNAMED_INDEX = /^__index_level_\d+__$/;

function indexColumns({ key_value_metadata: pairs = [] }: FileMetaData): unknown[] {
  try {
    const listed: unknown = JSON.parse(pairs.find(({ key }) => key === "pandas")?.value ?? "{}").index_columns;
    return Array.isArray(listed) ? listed : [];
  } catch {
    return [];
  }
}

const isWhole = (value: unknown): value is number => Number.isSafeInteger(value);

/** A range is left out if it does not fit the rows, as when another program has filtered them. pandas does the same. */
export function pandasIndex(metadata: FileMetaData): PandasIndex {
  const listed = indexColumns(metadata);
  const columns = listed.filter((item): item is string => typeof item === "string" && !UNNAMED_INDEX.test(item));
  const { kind, name, start, stop, step }: Record<string, unknown> = Object(listed[0]);
  if (kind !== "range" || typeof name !== "string" || !isWhole(start) || !isWhole(stop) || !isWhole(step)) {
    return { columns };
  }
  const fits = Math.ceil((stop - start) / step) === Number(metadata.num_rows);
  return { columns, range: fits ? { name, start, step } : undefined };
}
