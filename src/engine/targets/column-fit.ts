// How well one column tells the target by itself: 1 when it tells all of it.
import { sum } from "../../spec/sums.js";
import { rowReader, selectColumns } from "../graph/columns/selection.js";
import type { NodeSet } from "../graph/data.js";

/** The target of each row as a number, and where it is a class, as an index. */
export type Target = { values: Float32Array } | { classes: Int32Array; count: number };

/** Outside the commonest class. Fewer could stand apart by chance. */
const FEWEST_OTHERS = 5;
/** A spread under this share of the sum of squares is what rounding leaves of a constant. */
const ROUNDING = 1e-11;

/** How much better than the commonest class each cell's class, learned on half the rows, does on the other half. */
export function categoryFit(cells: Int32Array, target: Target): number {
  const labels = "classes" in target ? target.classes : target.values;
  const learned = new Map<number, number>();
  const counts = new Map<number, number>();
  for (let i = 0; i < cells.length; i += 2) learned.set(cells[i], labels[i]);
  let wrong = 0;
  for (let i = 1; i < cells.length; i += 2) {
    wrong += Number(learned.get(cells[i]) !== labels[i]);
    counts.set(labels[i], (counts.get(labels[i]) ?? 0) + 1);
  }
  const others = (cells.length >> 1) - Math.max(...counts.values());
  return others >= 3 ? 1 - wrong / others : 0;
}

/** One column's cells in the rows of one class. Zeros are not visited, and blanks add nothing to the sums. */
class Tally {
  visited = 0;
  blanks = 0;
  sum = 0;
  squares = 0;
  timesTarget = 0;
  private low = Infinity;
  private high = -Infinity;

  add(value: number, target: number): void {
    this.visited++;
    if (Number.isNaN(value)) {
      this.blanks++;
      return;
    }
    this.sum += value;
    this.squares += value * value;
    this.timesTarget += value * target;
    this.low = Math.min(this.low, value);
    this.high = Math.max(this.high, value);
  }

  /** A class that is all blank has a range of its own, above every number. */
  range(rows: number): [low: number, high: number] {
    if (this.blanks === rows) return [Infinity, Infinity];
    return this.visited < rows ? [Math.min(0, this.low), Math.max(0, this.high)] : [this.low, this.high];
  }
}

/** The sum of squares about the mean, or NaN for a constant, which then fits nothing. */
function spread(total: number, squares: number, rows: number): number {
  const about = squares - (total * total) / rows;
  return about > ROUNDING * squares ? about : Number.NaN;
}

/** r², given the column's tally and the target's. */
function valueFit(column: Tally, target: Tally, rows: number): number {
  const covariance = column.timesTarget - (column.sum * target.sum) / rows;
  return covariance ** 2 / spread(column.sum, column.squares, rows) / spread(target.sum, target.squares, rows);
}

/** η², or 1 if no two classes' ranges meet. */
function classFit(tallies: Tally[], sizes: number[]): number {
  const classes = tallies.map((tally, k) => ({ tally, size: sizes[k] })).filter(({ size }) => size > 0);
  const rows = sum(sizes);
  if (rows - Math.max(...sizes) < FEWEST_OTHERS) return 0;
  const ranges = classes.map(({ tally, size }) => tally.range(size)).sort(([a], [b]) => a - b || 0);
  if (ranges.every(([low], k) => k === 0 || low > ranges[k - 1][1])) return 1;
  const all = sum(tallies.map((tally) => tally.sum));
  const between = sum(classes.map(({ tally, size }) => tally.sum ** 2 / size)) - (all * all) / rows;
  return between / spread(all, sum(tallies.map((tally) => tally.squares)), rows);
}

/** The fit of each of the named columns, which hold one number a row. */
export function numberFits(nodes: NodeSet, names: string[], rows: Int32Array, target: Target): number[] {
  const sizes = new Array<number>("classes" in target ? target.count : 1).fill(0);
  const tallies = names.map(() => sizes.map(() => new Tally()));
  const read = rowReader(selectColumns(nodes, names));
  const targets = new Tally();
  for (const [i, row] of rows.entries()) {
    const [k, y] = "classes" in target ? [target.classes[i], 0] : [0, target.values[i]];
    sizes[k]++;
    targets.add(y, y);
    read(row, (place, value) => tallies[place][k].add(value, y));
  }
  return tallies.map(
    (own) => ("classes" in target ? classFit(own, sizes) : valueFit(own[0], targets, rows.length)) || 0,
  );
}
