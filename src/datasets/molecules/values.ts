// Stores molecules' values by showing them to the code that types and writes a table's columns.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { LIMITS } from "../../spec/limits.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import type { NodeTypeReport } from "../../spec/report.js";
import { sparing } from "../columns/useless.js";
import type { ImportContext, ImportedColumns, InputFile } from "../context.js";
import { countSplit } from "../graph/split.js";
import { counted, listed, overLimit, quoted } from "../refusals.js";
import { SPLIT_WORDS } from "../tables/node-rows.js";
import type { Fault } from "../tables/row.js";
import { Row } from "../tables/row.js";
import { surveyColumns } from "../tables/survey.js";
import { ValueWriter } from "../tables/values.js";
import { boundCounts, joinRelations, measuredCells, sideOf, signOf, withoutSigns } from "./bounds.js";
import { percentilesOf } from "./percentiles.js";
import type { Entry } from "./record.js";

interface PropertyColumns extends ImportedColumns {
  label?: string;
  split?: { codes: ArrayFile; sizes: NodeTypeReport["split"] };
}

export interface MoleculeValues {
  /** Stores an entry's values, or says why it cannot. */
  add(entry: Entry): Fault | undefined;
  finish(): PropertyColumns;
}

function fill(row: Row, names: string[], { values, line }: Entry): Row {
  const cells = names.map((name) => (Object.hasOwn(values, name) ? values[name] : ""));
  const text = cells.join("");
  row.bytes = Buffer.from(text);
  row.count = cells.length;
  row.line = line ?? 1;
  const isAscii = row.bytes.length === text.length;
  for (let cell = 0, at = 0; cell < cells.length; cell++) {
    row.starts[cell] = at;
    at += isAscii ? cells[cell].length : Buffer.byteLength(cells[cell]);
    row.ends[cell] = at;
  }
  return row;
}

function columnNames({ options }: ImportContext, file: InputFile, entries: Entry[]): string[] {
  const found = new Set<string>();
  for (const { values } of entries) for (const name in values) found.add(name);
  if (found.size > LIMITS.columns) {
    throw overLimit({ file: file.name, detail: `Molecules may have at most ${counted(LIMITS.columns, "column")}.` });
  }
  const { label, split, ignore = [], types = {} } = options.properties ?? {};
  for (const name of [label, split, ...ignore, ...Object.keys(types)]) {
    if (name === undefined || found.has(name)) continue;
    const nearest = nearestName(name, [...found]);
    const fix = nearest ? `Did you mean ${quoted(nearest)}?` : "Leave it out.";
    const detail = `options.properties names ${quoted(name)}, which is not a property. ${fix}`;
    throw unworkable("invalid-options", "/options/properties", detail);
  }
  return [...found].filter((name) => !ignore.includes(name));
}

export async function moleculeValues(
  context: ImportContext,
  file: InputFile,
  entries: Entry[],
  words: string[] = [],
): Promise<MoleculeValues> {
  const given = context.options.properties ?? {};
  const all = columnNames(context, file, entries);
  const splitColumn = given.split ?? all.find((name) => /^split$/i.test(name));
  const names = all.filter((name) => name !== splitColumn);
  const label = given.label ?? names.find((name) => /^(label|class|target)$/i.test(name));
  const row = new Row();
  const rows = async (visit: (row: Row) => void): Promise<void> => {
    for (const entry of entries) visit(fill(row, names, entry));
  };
  const types = new Map(Object.entries(given.types ?? {}));
  const columns = names.map((name, cell) => ({ name, cell, type: types.get(name) }));
  for (const [relation, name] of joinRelations(names, entries))
    context.warnings.push(`${file.name}: ${quoted(relation)} marks some cells of ${quoted(name)} as bounds.`);
  const signed = columns.filter(({ name }) => entries.some(({ values }) => signOf(values[name] ?? "")));
  const bounded = await measuredCells(rows, signed);
  const sides = new Map(bounded.map((cell): [string, number[]] => [names[cell], []]));
  const numberRows = (visit: (row: Row) => void): Promise<void> => rows((one) => withoutSigns(one, bounded, visit));
  const declaredTypes = names.map((name) => (words.includes(name) && !sides.has(name) ? ("text" as const) : undefined));
  const survey = await surveyColumns(context, { file: { ...file, declaredTypes }, rows: numberRows }, columns);
  const writer = new ValueWriter(context, survey);
  const splits = context.draft.writer<Uint8Array>("split", Uint8Array);
  return {
    add(entry: Entry): Fault | undefined {
      const value = (splitColumn && entry.values[splitColumn]) || "";
      const split = value ? SPLIT_WORDS.get(value.trim().toLowerCase()) : SPLIT_CODES.none;
      if (split === undefined) {
        return {
          column: splitColumn,
          value,
          detail: `${quoted(value)} is not a split. Write train, val or test, or nothing.`,
        };
      }
      const fault = withoutSigns(fill(row, names, entry), bounded, () => writer.read(row) ?? void writer.add(row));
      if (fault) return fault;
      for (const [name, list] of sides) list.push(sideOf(entry.values[name] ?? ""));
      splits.push(split);
      return undefined;
    },
    finish(): PropertyColumns {
      const codes = splits.finish();
      const sizes = countSplit(codes);
      const { stored, report: plain } = writer.finish();
      const numbers = { numbers: stored.numbers, exact: stored.exact, categories: [], count: codes.length };
      const report = plain.map((column) => ({
        ...column,
        ...boundCounts(sides.get(column.name)),
        ...percentilesOf(numbers, column, sides.get(column.name)),
      }));
      for (const [name, list] of sides) {
        stored.bounds ??= [];
        stored.bounds.push({
          name,
          sides: context.draft.write<Int32Array>("bounds", Int32Array, Int32Array.from(list)),
        });
      }
      // No property is a feature, so only those that cannot be a target are worth a warning.
      const empty = report.filter(({ useless }) => useless === "empty").map(({ name }) => name);
      if (empty.length > 0) context.warnings.push(`${file.name}: every cell of ${listed(empty)} is blank.`);
      return { stored, report: sparing(report, [label]), label, split: sizes && { codes, sizes } };
    },
  };
}
