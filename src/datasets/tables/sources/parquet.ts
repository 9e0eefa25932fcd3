// Parquet, a row group at a time. A row's "line" is its number, from 1.

import type { ColumnData, ParquetParsers, SchemaElement, SchemaTree } from "hyparquet";
import { withoutPaths } from "../../../spec/without-paths.js";
import type { InputFile } from "../../context.js";
import { clipped, refusal } from "../../refusals.js";
import { cellText, doubleText, float32Text, timeText } from "./cell-text.js";
import { pandasIndex, UNNAMED_INDEX } from "./pandas-index.js";
import { type DeclaredType, rowWriter, type TableSource } from "./source.js";

/** Decimal places; far more than float32 or an id can use. */
const MAX_SCALE = 1000;

/** The library's own make Dates, which end at milliseconds. */
const parsers: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (ticks) => timeText(ticks, 3),
  timestampFromMicroseconds: (ticks) => timeText(ticks, 6),
  timestampFromNanoseconds: (ticks) => timeText(ticks, 9),
  dateFromDays: (days) => timeText(86400n * BigInt(days), 0),
};

function decimalText(value: Uint8Array | bigint | number, scale: number): string {
  const units =
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : BigInt(value);
  if (scale === 0) return String(units);
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

const leafOf = ({ element, children }: SchemaTree): SchemaElement => (children[0] ? leafOf(children[0]) : element);

function spellerOf(column: SchemaTree): (value: unknown) => string {
  const { element } = column;
  if (element.converted_type === "DECIMAL") {
    const { scale = 0 } = element;
    if (!(scale >= 0 && scale <= MAX_SCALE)) throw new Error(`a decimal has ${scale} places`);
    // Warehouses export ids as decimals, which the library would round to doubles. Unmarked, they come as stored.
    element.converted_type = element.logical_type = undefined;
    return (value) => (value == null ? "" : decimalText(value as Uint8Array | bigint | number, scale));
  }
  const numberText = leafOf(column).type === "FLOAT" ? float32Text : doubleText;
  return (value) => cellText(value, numberText);
}

function declaredType({ element, children }: SchemaTree): DeclaredType | undefined {
  const { type, converted_type: converted, logical_type: logical } = element;
  if (children.length > 0) return undefined;
  if (type === "FLOAT" || type === "DOUBLE" || converted === "DECIMAL") return "number";
  return converted === "UTF8" || converted === "ENUM" || logical?.type === "STRING" ? "text" : undefined;
}

export async function openParquet(file: InputFile): Promise<TableSource> {
  const [parquet, codecs, { checkPages }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
    import("./parquet-pages.js"),
  ]);
  const compressors = {
    ...codecs.compressors,
    // The library fails on an empty page, such as the dictionary of a column of nulls.
    LZ4_RAW: (input: Uint8Array, length: number): Uint8Array =>
      length === 0 ? new Uint8Array() : codecs.decompressLz4Raw(input, length),
  };
  function damaged(error: NodeJS.ErrnoException): never {
    if (error.syscall) throw error;
    const detail = `The Parquet file is damaged, cut short or encrypted (${clipped(withoutPaths(error.message))}). Export it again.`;
    throw refusal("damaged-file", { file: file.name, detail });
  }
  const bytes = await parquet.asyncBufferFromFile(file.path);
  const metadata = await parquet.parquetMetadataAsync(bytes).catch(damaged);
  function orDamaged<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      return damaged(error as Error);
    }
  }
  const index = pandasIndex(metadata);
  const isIndex = ({ element }: SchemaTree): number => Number(index.columns.includes(element.name));
  // The index comes first, as it does in the frame's CSV file.
  const columns = orDamaged(() => parquet.parquetSchema(metadata).children.toSorted((a, b) => isIndex(b) - isIndex(a)));
  const declaredTypes = columns.map(declaredType);
  const spellers = orDamaged(() => columns.map(spellerOf));
  const names = orDamaged(() => columns.map(({ element }) => element.name.replace(UNNAMED_INDEX, "")));
  const range = index.range && !names.includes(index.range.name) ? index.range : undefined;
  const firstStored = range ? 1 : 0;
  if (names.length === 0) damaged(new Error("it has no columns"));
  const unchecked = new Set(metadata.row_groups);

  /** For each column, its pieces in order. */
  async function readGroup(rowStart: number, rowEnd: number): Promise<ColumnData[][]> {
    const pieces = new Map(columns.map(({ element }): [string, ColumnData[]] => [element.name, []]));
    const onChunk = (piece: ColumnData): unknown => pieces.get(piece.columnName)?.push(piece);
    await parquet.parquetRead({ file: bytes, metadata, compressors, parsers, utf8: false, rowStart, rowEnd, onChunk });
    const group = [...pieces.values()];
    const isWhole = (column: ColumnData[]): boolean =>
      column.reduce((rows, { columnData }) => rows + columnData.length, rowStart) === rowEnd;
    if (!group.every(isWhole)) throw new Error("a column lacks rows");
    return group;
  }

  return {
    names: range ? [range.name, ...names] : names,
    declaredTypes: range ? [undefined, ...declaredTypes] : declaredTypes,
    async rows(visit) {
      const write = rowWriter();
      const texts = new Array<string>(firstStored + columns.length);
      let done = 0;
      for (const rowGroup of metadata.row_groups) {
        const end = done + Number(rowGroup.num_rows);
        if (!(Number.isSafeInteger(end) && end >= done)) damaged(new Error("a group's rows are not counted"));
        if (end > done && unchecked.delete(rowGroup)) await checkPages(bytes, rowGroup).catch(damaged);
        const group = end > done ? await readGroup(done, end).catch(damaged) : [];
        const spellRow = (): void => {
          if (range) texts[0] = String(range.start + done * range.step);
          for (let cell = 0; cell < columns.length; cell++) {
            while (done >= group[cell][0].rowEnd) group[cell].shift();
            const { columnData, rowStart } = group[cell][0];
            texts[firstStored + cell] = spellers[cell](columnData[done - rowStart]);
          }
        };
        for (; done < end; done++) {
          orDamaged(spellRow);
          const row = write(done + 1, texts);
          if (!row.isBlankFrom(0)) visit(row);
        }
      }
    },
  };
}
