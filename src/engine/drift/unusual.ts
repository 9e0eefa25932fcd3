// Whether a row has a cell far outside its column's profile: a number beyond the fences, or a word outside a closed vocabulary.

import { meansMissing, numberIn } from "../../spec/cells.js";
import type { CellValue } from "../../spec/prediction.js";
import { respelled } from "../graph/columns/vocabulary.js";
import type { NodeSet } from "../graph/data.js";
import { heldBy } from "./compare-profile.js";
import { RowMeasures, VECTOR_MEASURES } from "./measures.js";
import type { TableProfile } from "./profile.js";
import { cellReader } from "./tables.js";

type Cells = Record<string, CellValue>;

/** A blank is NaN, and is never outside. */
const isOutside = (value: number, [low, high]: number[]): boolean => value < low || value > high;

/** The first measure of a cell that came with a request. */
function measureOf(cell: CellValue): number {
  if (Array.isArray(cell))
    return cell.length === 1
      ? measureOf(cell[0])
      : Math.sqrt(cell.reduce<number>((total, value) => total + (value ?? Number.NaN) ** 2, 0));
  if (typeof cell === "string") return numberIn(cell) ?? Number.NaN;
  return cell === null ? Number.NaN : Math.fround(Number(cell));
}

function isNewWord(cell: CellValue, vocabulary: string[]): boolean {
  const word = String(cell);
  if (cell === null || meansMissing(word) || vocabulary.includes(respelled([word], vocabulary)[0])) return false;
  const number = numberIn(word);
  return number === undefined || !vocabulary.some((known) => numberIn(known) === number);
}

export class UnusualRows {
  private readonly numbers: { column: string; fences: number[] }[];
  private readonly placeOf: Map<string, number>;
  /** The places of the numbers for which a zero is far away. A row's reader passes over zeros. */
  private readonly neverZero: number[];
  private readonly measures: RowMeasures;
  private readonly words: { column: string; vocabulary: string[]; cellOf(row: number): string | undefined }[];

  constructor(table: NodeSet, profile: TableProfile) {
    const { numbers, categories } = heldBy(table, profile);
    this.numbers = numbers.flatMap(({ column, fences }) => (fences ? { column, fences } : []));
    this.placeOf = new Map(this.numbers.map(({ column }, c) => [column, c]));
    this.neverZero = [...this.numbers.keys()].filter((c) => isOutside(0, this.numbers[c].fences));
    this.measures = new RowMeasures(table, [...this.placeOf.keys()]);
    this.words = categories.flatMap(({ column, vocabulary }) =>
      vocabulary ? { column, vocabulary, cellOf: cellReader(table, { column }, vocabulary) } : [],
    );
  }

  /** `given` cells replace those of the stored `row`, which is −1 for a new one. */
  has(row: number, given?: Cells): boolean {
    return (given !== undefined && this.hasGiven(given)) || (row >= 0 && this.hasStored(row, given));
  }

  private hasGiven(given: Cells): boolean {
    const isFar = ([column, cell]: [string, CellValue]): boolean => {
      const place = this.placeOf.get(column);
      return place !== undefined && isOutside(measureOf(cell), this.numbers[place].fences);
    };
    return (
      Object.entries(given).some(isFar) ||
      this.words.some(({ column, vocabulary }) => Object.hasOwn(given, column) && isNewWord(given[column], vocabulary))
    );
  }

  private hasStored(row: number, given: Cells = {}): boolean {
    const { measures, numbers } = this;
    const isFar = (c: number): boolean =>
      isOutside(measures.values[VECTOR_MEASURES * c], numbers[c].fences) && !Object.hasOwn(given, numbers[c].column);
    if (measures.read(row).some(isFar) || this.neverZero.some(isFar)) return true;
    return this.words.some(({ column, vocabulary, cellOf }) => {
      const cell = cellOf(row);
      return (
        cell !== undefined && !vocabulary.includes(cell) && !Object.hasOwn(given, column) && isNewWord(cell, vocabulary)
      );
    });
  }
}
