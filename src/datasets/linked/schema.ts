// Settles each table's key, references and time, and which of its columns are left to be stored.

import { SPLIT_NAMES } from "../../spec/cells.js";
import type { ColumnType, TableRoles } from "../../spec/dataset-options.js";
import type { ImportContext } from "../context.js";
import { listed, quoted } from "../refusals.js";
import { type NodeLayout, valueLayout } from "../tables/roles.js";
import { findKeys, type KeyedTable } from "./keys.js";
import { namesLatestRow } from "./names.js";
import { cellOf, freeCells, type LinkedTable, optionOf } from "./parts.js";
import { codeCells, findReferences, keyColumns, type Reference } from "./references.js";
import { chooseTime, completionTime, dateColumns, type TimeChoice } from "./time-column.js";

export interface TableSchema extends KeyedTable {
  references: Reference[];
  layout: NodeLayout;
}

interface Findings {
  references: Reference[];
  /** The cells that hold dates. */
  dates: number[];
  time?: TimeChoice;
}

/** A customer's `last_order_id` was set after the fact: it would tell a model that no further order came. */
const isKeptUpToDate = ({ name }: Reference, { references = {} }: TableRoles): boolean =>
  !Object.hasOwn(references, name) && namesLatestRow(name);

function splitColumn({ table, sample }: KeyedTable, cells: number[]): string | undefined {
  const holdsSplits = (cell: number): boolean =>
    sample.values(cell).every((word) => SPLIT_NAMES.has(word.toLowerCase()));
  const found = cells.find((cell) => table.names[cell].toLowerCase() === "split" && holdsSplits(cell));
  return found === undefined ? undefined : table.names[found];
}

function layoutOf(
  linked: KeyedTable,
  { references, dates, time }: Findings,
  leftOut: number[],
  warnings: string[],
): NodeLayout {
  const { table, roles, key, name } = linked;
  const { names } = table;
  // A date stays a column even as part of a key, since it may be the time.
  const links = [...(key?.cells ?? []), ...references.flatMap(({ cells }) => cells)];
  const hidden = [...links.filter((cell) => !dates.includes(cell) && cell !== time?.cell), ...leftOut];
  const stored = freeCells(linked).filter((cell) => !hidden.includes(cell) && cell !== time?.cell);
  const codes = codeCells(linked, stored)
    .map((cell) => names[cell])
    .filter((column) => !roles.types?.[column]);
  if (codes.length > 0) {
    const fix = `To link a column to a table, set ${optionOf(linked, "references")}.`;
    warnings.push(`${table.file.name}: found no table for ${listed(codes)}, so read as categories. ${fix}`);
  }
  const types: Record<string, ColumnType> = {
    ...Object.fromEntries(codes.map((column) => [column, "category"])),
    ...(time?.isEncoded && { [names[time.cell]]: "date" }),
    ...roles.types,
  };
  const given = {
    ignore: [
      ...(roles.ignore ?? []).map((column) => names[cellOf(linked, "ignore", column)]),
      ...hidden.map((cell) => names[cell]),
    ],
    types,
    label: roles.label,
    split: roles.split ?? splitColumn(linked, stored),
    time: time && names[time.cell],
  };
  if (key && roles.id === undefined) table.guessed.id = keyColumns(linked)[0];
  if (given.time && roles.time === undefined) table.guessed.time = given.time;
  return { id: key?.cells[0] ?? 0, ...valueLayout(table, { part: `tables.${name}`, roles: given }, warnings) };
}

/** The schemas of the tables that have rows. A table in `labelled` has labels, which refer to it too. */
export async function findSchemas(
  { options, warnings }: ImportContext,
  opened: LinkedTable[],
  labelled: string[],
): Promise<TableSchema[]> {
  const all = await findKeys(opened, warnings);
  const tables: KeyedTable[] = [];
  for (const linked of all) {
    // Rows that do not fit the header are refused as they are stored.
    let hasRows = linked.sample.count > 0;
    if (!hasRows)
      await linked.table.rows(
        () => {},
        () => {
          hasRows = true;
        },
      );
    if (hasRows) tables.push(linked);
    else warnings.push(`${linked.table.file.name} has no rows, so the table ${quoted(linked.name)} is left out.`);
  }
  const dates = tables.map((linked) => dateColumns(linked, options));
  const hasDates = dates.some(({ length }) => length > 0);
  const allReferences = new Map(tables.map((linked) => [linked.name, findReferences(linked, all)]));
  const parents = [...labelled, ...[...allReferences.values()].flat().map(({ parent }) => parent.name)];
  const findings = tables.map((linked, t): Findings => {
    const references = allReferences.get(linked.name) ?? [];
    const place = {
      followsEvent: references.some(({ parent }) => allReferences.get(parent.name)?.length),
      isParent: parents.includes(linked.name),
    };
    const time =
      chooseTime(linked, dates[t], hasDates) ??
      (references.length > 0 ? completionTime(linked, dates[t], place) : undefined);
    if (!time && dates[t].length > 0 && linked.roles.time === undefined) {
      const columns = listed(dates[t].map(({ cell }) => linked.table.names[cell]));
      const fix = `If one does, name it in ${optionOf(linked, "time")}.`;
      warnings.push(
        `${linked.table.file.name}: none of the dates ${columns} seems to say when a row came to be. ${fix}`,
      );
    }
    return { references, time, dates: dates[t].map(({ cell }) => cell) };
  });
  const timed = tables.filter((_, t) => findings[t].time).map(({ name }) => name);
  return tables.map((found, t) => {
    const linked = found.key?.isTentative && !parents.includes(found.name) ? { ...found, key: undefined } : found;
    const late = findings[t].references.filter(
      (one) => isKeptUpToDate(one, linked.roles) && timed.includes(one.parent.name),
    );
    if (late.length > 0) {
      warnings.push(
        `${linked.table.file.name}: left out ${listed(late.map(({ name }) => name))}, which would show a model rows ` +
          `that came later. To link it all the same, set ${optionOf(linked, "references")}.`,
      );
    }
    const references = findings[t].references.filter((one) => !late.includes(one));
    const layout = layoutOf(
      linked,
      { ...findings[t], references },
      late.flatMap(({ cells }) => cells),
      warnings,
    );
    return { ...linked, references, layout };
  });
}
