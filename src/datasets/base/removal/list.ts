// A table that names rows to remove. Replies are stored, so what is said of it gives lines and never cells.
import { type DatasetOptions, isRemoval } from "../../../spec/dataset-options.js";
import { Problem } from "../../../spec/problem.js";
import type { DatasetReport, FileReport } from "../../../spec/report.js";
import type { ImportContext, InputFile } from "../../context.js";
import { counted, located, refusal } from "../../refusals.js";
import type { OpenDataset } from "../../store/open.js";
import type { Expected } from "../../tables/header.js";
import type { Row } from "../../tables/row.js";
import { withSource } from "../../tables/sources/detect.js";
import { rowWriter } from "../../tables/sources/source.js";
import { Table } from "../../tables/table.js";
import type { Removed } from "./removed.js";

const MOST_LINES = 100;
const LINES_WARNED = 20;

export type ListFile = InputFile & { part: string };

/** What the readers of lists work with. `options` include the base's. */
export interface RemovalContext extends Pick<ImportContext, "scratch" | "warnings"> {
  options: DatasetOptions;
  report: DatasetReport;
  dataset: OpenDataset;
  removed: Removed;
}

export const listsIn = <File extends { part: string }>(files: File[]): File[] =>
  files.filter(({ part }) => isRemoval(part));

export const withoutLists = <File extends { part: string }>(files: File[]): File[] =>
  files.filter(({ part }) => !isRemoval(part));

export async function openList(context: RemovalContext, file: ListFile, expected: Expected): Promise<Table> {
  const part = expected.kind === "edges" ? "edges" : file.part;
  const [ready] = await withSource(context, { ...file, part, encoding: context.options.encoding });
  if (!ready.source?.arrays) return Table.open(ready, expected);
  throw refusal("invalid-array", { file: file.name, detail: "A matrix has no ids. Send a table of them." });
}

export const listRefusal = ({ file, headerLine }: Table, detail: string): Problem =>
  refusal("invalid-header", { file: file.name, line: headerLine, detail });

interface Walk {
  /** What a row should name, such as `row of "customers"`. */
  noun: string;
  /** The table's header is not one that is expected, so it is taken for a row. */
  startsAtHeader?: boolean;
  /** False if the base has no such row. */
  remove(row: Row): boolean;
}

/** Removes what each row names, and refuses or reports the rows that name nothing. */
export async function walkList(
  { options, warnings }: RemovalContext,
  table: Table,
  { noun, startsAtHeader, remove }: Walk,
): Promise<FileReport> {
  const file = table.file.name;
  const lines: number[] = [];
  let kept = 0;
  let skipped = 0;
  function visit(row: Row): void {
    if (remove(row)) kept++;
    else if (++skipped <= MOST_LINES) lines.push(row.line);
  }
  if (startsAtHeader) visit(rowWriter()(table.headerLine, table.names));
  await table.rows(visit, ({ line, detail }) => {
    throw refusal("invalid-rows", { file, line, detail });
  });
  if (skipped > 0 && options.unknownRemovals !== "skip") {
    const errors = lines.map((line) => {
      const header = startsAtHeader && line === table.headerLine ? ' If it is a header, call it "id".' : "";
      const fix = 'Correct it, or set unknownRemovals to "skip".';
      return { file, line, detail: `It names no ${noun} in the base.${header} ${fix}` };
    });
    const others = skipped > 1 ? ` ${counted(skipped, "row")} name nothing; see errors.` : "";
    throw new Problem(422, "unknown-rows", located(errors[0]) + others, errors);
  }
  if (skipped > 0) {
    const where = `${skipped > 1 ? "lines" : "line"} ${lines.slice(0, LINES_WARNED).join(", ")}`;
    const more = skipped > LINES_WARNED ? " and others" : "";
    warnings.push(`${file}: skipped ${counted(skipped, "row")} that named no ${noun} in the base, on ${where}${more}.`);
  }
  const { passedLines } = table.reading([]);
  if (passedLines) warnings.push(`${file}: passed over ${counted(passedLines, "line")} of titles or comments.`);
  return { file, read: kept + skipped, kept, skipped, ...(passedLines && { passedLines }) };
}
