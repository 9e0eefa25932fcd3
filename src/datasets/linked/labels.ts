// Labels of a linked table name its rows as that table does: by its key's columns, in any spelling of the key.
import type { ImportContext } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";
import { type LabelsFile, readLabels } from "../tables/labels.js";
import type { TablePart } from "../tables/parts.js";
import { labelLayout } from "../tables/roles.js";
import type { Row } from "../tables/row.js";
import { rowWriter } from "../tables/sources/source.js";
import { KeyFinder, KeyReader } from "./key-cells.js";
import { isSameHeader, MATCH, nameMatch } from "./names.js";
import { optionOf } from "./parts.js";

/** The labels, with the column of their ids named. The cells of a key of several columns are joined in the first. */
export function withLabelIds(part: TablePart, table: string, key: string[]): TablePart {
  const { names, file } = part.table;
  if (key.length === 0) {
    const detail = `The table ${quoted(table)} has no key, so labels cannot name its rows. Name one in ${optionOf({ name: table }, "id")}.`;
    throw refusal("invalid-header", { file: file.name, detail });
  }
  if (part.roles.id !== undefined) return part;
  const cells = key.map((column) => names.findIndex((name) => isSameHeader(name, column)));
  if (key.length === 1 || cells.includes(-1)) {
    const same = key.length === 1 ? names[cells[0]] : undefined;
    const id = same ?? names.find((name) => nameMatch(name, table) === MATCH.table);
    return { ...part, roles: { ...part.roles, id } };
  }
  const reader = new KeyReader(cells);
  const joined = part.table.withRows((visit, misfit) => {
    const write = rowWriter();
    return part.table.rows((row) => {
      const id = reader.read(row) ? reader.text() : "";
      visit(
        write(
          row.line,
          names.map((_, cell) => (cell === cells[0] ? id : row.text(cell))),
        ),
      );
    }, misfit);
  });
  const [id, ...rest] = cells.map((cell) => names[cell]);
  return { ...part, table: joined, roles: { ...part.roles, id, ignore: [...(part.roles.ignore ?? []), ...rest] } };
}

export function readLinkedLabels(
  context: ImportContext,
  sent: TablePart,
  { name, key, file, ids }: { name: string; key: string[]; file: string; ids?: StringTable },
): Promise<LabelsFile> {
  const part = withLabelIds(sent, name, key);
  const layout = labelLayout(part.table, part, context.warnings);
  const keys = ids as StringTable;
  const finder = new KeyFinder(keys, key.length);
  const reader = new KeyReader([layout.id]);
  const find = (row: Row): number => (reader.read(row) ? finder.find(reader.text()) : -1);
  return readLabels(context, part, layout, { ids: keys, nodesFile: file, find });
}
