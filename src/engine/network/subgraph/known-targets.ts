// Other examples' targets as inputs. A row's are [1 if it has any, and then a value for each class or column].

import { numberIn } from "../../../spec/cells.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import type { Derivation, Standard } from "../../features/derivations.js";
import { bounded, standardOf } from "../../features/derivations.js";
import { cellsOf } from "../../features/derive.js";
import { givenExactNumber, givenWords } from "../../features/given-cells.js";
import { isNumberColumn, readNumbers } from "../../graph/columns/cells.js";
import { numberWidth } from "../../graph/columns/selection.js";
import { respeller } from "../../graph/columns/vocabulary.js";
import type { NodeSet } from "../../graph/data.js";
import type { GivenNode } from "../../graph/growth.js";
import { targetNames } from "../../targets/defaults.js";
import type { Head } from "../../targets/head.js";
import { cellOf } from "../given-input.js";

/** More classes or columns than this would swamp the other inputs. */
const MOST_VALUES = 16;

/** Nothing for targets that have no such form. */
export function targetInputs(table: NodeSet, task: ColumnTask, head: Head, trainRows: Int32Array): Derivation[] {
  const columns = targetNames(task);
  if (head.kind === "classes")
    return head.names.length > MOST_VALUES
      ? []
      : [{ kind: "category", column: columns[0], blanks: false, values: head.names }];
  const isScalar = (column: string): boolean => isNumberColumn(table, column) && numberWidth(table, column) === 1;
  if (columns.length > MOST_VALUES || !columns.every(isScalar) || task.unlabelled?.length) return [];
  return columns.map((column) => ({
    kind: "number",
    column,
    blanks: false,
    ...standardOf(readNumbers(table, column), trainRows),
  }));
}

const hasColumn = (table: NodeSet, column: string): boolean =>
  isNumberColumn(table, column) || table.categories.some(({ name }) => name === column);

/** Gives a row's class's place, or its standardised value; NaN where it has none. A dataset may lack the column. */
function readerOf(table: NodeSet, target: Derivation, given: Map<number, GivenNode>): (row: number) => number {
  const { column } = target;
  if (target.kind === "category") {
    const placeOf = (cell?: string): number => {
      const place = target.values.findIndex(
        (name) =>
          name === cell || (cell !== undefined && numberIn(name) !== undefined && numberIn(name) === numberIn(cell)),
      );
      return place < 0 ? Number.NaN : place;
    };
    const { names = [], codes = [] } = hasColumn(table, column) ? cellsOf(table, target) : {};
    const places = names.map(placeOf);
    const respell = respeller(target.values);
    return (row) => {
      if (row < table.count) return places[codes[row]] ?? Number.NaN;
      const cell = givenWords(cellOf(given.get(row), column), target.values);
      return placeOf(cell && respell(cell));
    };
  }
  const { mean, deviation } = target as Standard;
  const values = isNumberColumn(table, column) ? readNumbers(table, column) : [];
  const valueAt = (row: number): number | undefined =>
    row < table.count ? values[row] : givenExactNumber(cellOf(given.get(row), column));
  return (row) => bounded(((valueAt(row) ?? Number.NaN) - mean) / deviation);
}

export class KnownTargets {
  /** Rows past the stored ones. */
  readonly given = new Map<number, GivenNode>();
  private readonly readers: ((row: number) => number)[];

  /** With `shown`, only the rows that it marks have a target. */
  constructor(
    table: NodeSet,
    private readonly targets: Derivation[],
    private readonly shown?: Uint8Array,
  ) {
    this.readers = targets.map((target) => readerOf(table, target, this.given));
  }

  /** Adds a row's to `into`, from `at` on. */
  add(row: number, into: Float32Array | Float64Array, at: number): void {
    if (this.shown && !this.shown[row]) return;
    let known = 0;
    for (let t = 0; t < this.readers.length; t++) {
      const value = this.readers[t](row);
      if (Number.isNaN(value)) continue;
      known = 1;
      if (this.targets[t].kind === "category") into[at + 1 + value]++;
      else into[at + 1 + t] += value;
    }
    into[at] += known;
  }
}
