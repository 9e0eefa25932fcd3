// What a base has already settled about the tables that are added to it.
import type { TableRoles } from "../../spec/dataset-options.js";
import type { TablePreview } from "../../spec/preview.js";
import type { DatasetReport } from "../../spec/report.js";
import { fullName } from "../base/append.js";
import { tableNameOf } from "../linked/parts.js";
import { isLinkedPart, isTablePart, partOf } from "../tables/parts.js";

/** The key, time and references that a base gives one of its tables, under `given` ones. */
export function storedRoles({ tables }: DatasetReport, part: string, given: TableRoles = {}): TableRoles {
  const stored = tables?.find(({ name }) => name === tableNameOf(part));
  if (!stored) return given;
  const { id, time, inheritsTime, references } = stored;
  return { id, time: inheritsTime ? null : time, ...given, references: { ...references, ...given.references } };
}

/** A column that the base has keeps its type, whatever the new cells suggest. */
export function withStoredTypes({ part, columns }: TablePreview, base: DatasetReport): TablePreview["columns"] {
  const full = isLinkedPart(part) ? `nodes.${tableNameOf(part)}` : isTablePart(part) && fullName(part, base);
  const stored =
    base.relations.find((relation) => partOf(relation) === full) ??
    base.nodeTypes.find(({ name }) => `nodes.${name}` === full || base.molecules) ??
    base.nodeTypes.find(({ name }) => `labels.${name}` === full)?.labels;
  const types = new Map(stored?.columns.map(({ name, type }) => [name, type]));
  return columns.map(({ name, type }) => ({ name, type: type && (types.get(name) ?? type) }));
}
