// A first pass over a table. Seeing every cell before choosing types and a layout means that a late word or a late
// 2.5 cannot be misread, and that sparse numbers are never written dense.
import { layoutFor } from "../columns/matrix.js";
import { listed, quoted, refusal } from "../refusals.js";
import type { StoredMatrix } from "../store/manifest.js";
import { isFormattedNumber, NOT_NUMERIC, readNumber } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Table } from "./table.js";

const MAX_TEXT_WARNINGS = 10;

export interface Survey {
  numbers: ValueColumn[];
  categories: ValueColumn[];
  layout: StoredMatrix["layout"];
}

interface Sighting {
  line: number;
  value: string;
}

function warnOfText(file: string, texts: [ValueColumn, Sighting][], warnings: string[]): void {
  for (const [{ name }, { line, value }] of texts.slice(0, MAX_TEXT_WARNINGS)) {
    const finding = `${quoted(name)} holds text (${quoted(value)} on line ${line})`;
    warnings.push(`${file}: ${finding}, so it is kept as a category and not used as a feature.`);
  }
  const others = texts.slice(MAX_TEXT_WARNINGS).map(([{ name }]) => name);
  if (others.length > 0) warnings.push(`${file}: ${listed(others)} also hold text and are not used as features.`);
}

export async function surveyColumns(
  table: Pick<Table, "file" | "names" | "rows">,
  columns: ValueColumn[],
  warnings: string[],
): Promise<Survey> {
  const file = table.file.name;
  const texts = new Map<ValueColumn, Sighting>();
  const formatted = new Map<ValueColumn, Sighting>();
  const nonZero = new Float64Array(table.names.length);
  let numbers = columns.filter(({ type }) => type !== "category");
  let rows = 0;
  if (numbers.length > 0) {
    await table.rows((row) => {
      const known = texts.size;
      rows++;
      for (let i = 0; i < numbers.length; i++) {
        const column = numbers[i];
        const value = readNumber(row, column.cell);
        if (value === 0) continue;
        nonZero[column.cell]++;
        if (value !== NOT_NUMERIC || column.type) continue;
        const sighting = { line: row.line, value: row.text(column.cell) };
        if (!isFormattedNumber(sighting.value)) texts.set(column, sighting);
        else if (!formatted.has(column)) formatted.set(column, sighting);
      }
      if (texts.size > known) numbers = numbers.filter((column) => !texts.has(column));
    });
  }

  for (const [column, { line, value }] of formatted) {
    if (texts.has(column)) continue;
    const detail =
      `${quoted(value)} in ${quoted(column.name)} looks like a formatted number. Write numbers plainly, like ` +
      `-1234.5, or give the column the type "category" in the options.`;
    throw refusal("ambiguous-number", { file, line, column: column.name, value, detail });
  }
  warnOfText(
    file,
    [...texts].filter(([column]) => !column.isTime),
    warnings,
  );
  const stored = numbers.reduce((sum, { cell }) => sum + nonZero[cell], 0);
  return {
    numbers,
    categories: columns.filter((column) => column.type === "category" || texts.has(column)),
    layout: layoutFor(stored, rows * numbers.length),
  };
}
