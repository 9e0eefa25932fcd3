// What a column's values look like, so that a job can tell its task from the report alone.
import { exactNumberIn, holdsLabelSets, labelsIn } from "../../spec/cells.js";
import type { ColumnReport } from "../../spec/report.js";

type Hints = Pick<ColumnReport, "numbers" | "distinct" | "labels">;

export const MOST_COUNTED = 100;

/** The balance of values and their rows, commonest first, if they are few. */
export function classesOf(counts: [string, number][]): Pick<ColumnReport, "classes"> {
  if (counts.length === 0 || counts.length > MOST_COUNTED) return {};
  return { classes: counts.map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count) };
}

/** From the count, the sum and the sum of squares of numbers that are not negative. */
function amountsOf(zeros: number, count: number, sum: number, squares: number): Pick<ColumnReport, "amounts"> {
  const variation = Math.sqrt(Math.max(0, (count * squares) / sum ** 2 - 1));
  if (!Number.isFinite(variation)) return {};
  return { amounts: { zeros: Number((zeros / count).toFixed(3)), variation: Number(variation.toFixed(3)) } };
}

/** Watches a column's numbers go by. Zeros and ones, which fill wide tables, cost a comparison. */
export class NumberWatch {
  private zeros = 0;
  private ones = 0;
  private fractions = false;
  /** The range, the counts and the moments of all other values. */
  private low = Infinity;
  private high = -Infinity;
  private others?: Map<number, number>;
  /** `others` has stopped counting. */
  private areMany = false;
  private readonly moments = { count: 0, sum: 0, squares: 0 };

  get zeroCount(): number {
    return this.zeros;
  }

  get least(): number {
    return Math.min(this.low, this.zeros > 0 ? 0 : this.ones > 0 ? 1 : Infinity);
  }

  get most(): number {
    return Math.max(this.high, this.ones > 0 ? 1 : this.zeros > 0 ? 0 : -Infinity);
  }

  see(value: number): void {
    if (value === 0) this.zeros++;
    else if (value === 1) this.ones++;
    else {
      if (value < this.low) this.low = value;
      if (value > this.high) this.high = value;
      if (Number.isNaN(value)) return;
      this.moments.count++;
      this.moments.sum += value;
      this.moments.squares += value * value;
      if (this.fractions) return;
      this.fractions = !Number.isInteger(value);
      this.others ??= new Map();
      if (this.areMany) return;
      this.others.set(value, (this.others.get(value) ?? 0) + 1);
      this.areMany = this.others.size > MOST_COUNTED;
    }
  }

  seeZeros(count: number): void {
    this.zeros += count;
  }

  /** Takes back a value that was seen. False if only seeing the others again can tell what is left. */
  forget(value: number): boolean {
    if (value === 0) this.zeros--;
    else if (value === 1) this.ones--;
    else {
      const { low, high, fractions, others, moments } = this;
      const copies = fractions ? 1 : (others?.get(value) ?? 0);
      const mayChangeKind = fractions ? Number.isInteger(low) && Number.isInteger(high) : this.areMany;
      if (mayChangeKind || (copies === 1 && (value === low || value === high))) return false;
      if (copies > 1) others?.set(value, copies - 1);
      else others?.delete(value);
      moments.count--;
      moments.sum -= value;
      moments.squares -= value * value;
    }
    return true;
  }

  /** All that has been seen, as numbers that `restore` reads. */
  save(): number[] {
    const { zeros, ones, low, high, fractions, areMany, moments } = this;
    const counts = fractions || areMany ? [] : [...(this.others ?? [])].sort(([a], [b]) => a - b);
    const totals = [zeros, ones, low, high, moments.count, moments.sum, moments.squares];
    return [...totals, Number(fractions), Number(areMany && !fractions), counts.length, ...counts.flat()];
  }

  static restore(next: () => number): NumberWatch {
    const watch = new NumberWatch();
    watch.zeros = next();
    watch.ones = next();
    watch.low = next();
    watch.high = next();
    watch.moments.count = next();
    watch.moments.sum = next();
    watch.moments.squares = next();
    watch.fractions = next() === 1;
    watch.areMany = next() === 1;
    const counts = Array.from({ length: next() }, (): [number, number] => [next(), next()]);
    if (watch.moments.count > 0) watch.others = new Map(counts);
    return watch;
  }

  hints(): Hints {
    if (this.fractions) return { numbers: "fractions" };
    if (this.areMany) return { numbers: "integers" };
    const distinct = Math.sign(this.zeros) + Math.sign(this.ones) + (this.others?.size ?? 0);
    if (distinct === 0) return {};
    return { numbers: this.others ? "integers" : "binary", ...(distinct <= MOST_COUNTED && { distinct }) };
  }

  amounts(): Pick<ColumnReport, "amounts"> {
    const { zeros, ones, moments } = this;
    if (this.least < 0) return {};
    return amountsOf(zeros, zeros + ones + moments.count, ones + moments.sum, ones + moments.squares);
  }

  classes(): Pick<ColumnReport, "classes"> {
    if (this.fractions || this.areMany) return {};
    const counts = [[0, this.zeros], [1, this.ones], ...(this.others ?? [])].filter(([, count]) => count > 0);
    return classesOf(counts.sort(([a], [b]) => a - b).map(([value, count]) => [String(value), count]));
  }
}

/** `cells` are the column's distinct ones. */
export function categoryHints(cells: string[]): Hints {
  if (holdsLabelSets(cells)) return { labels: new Set(cells.flatMap(labelsIn)).size };
  const watch = new NumberWatch();
  for (const cell of cells) {
    const value = exactNumberIn(cell);
    if (value === undefined || Math.abs(Math.fround(value)) === Infinity) return {};
    watch.see(value);
  }
  const { numbers } = watch.hints();
  return numbers ? { numbers } : {};
}

/** Of a category whose distinct `cells` all spell numbers. `counts` are their rows. */
export function categoryAmounts(cells: string[], counts: Float64Array): Pick<ColumnReport, "amounts"> {
  const totals = { zeros: 0, count: 0, sum: 0, squares: 0 };
  for (const [code, cell] of cells.entries()) {
    const value = exactNumberIn(cell) ?? Number.NaN;
    if (value < 0) return {};
    if (Number.isNaN(value)) continue;
    if (value === 0) totals.zeros += counts[code];
    totals.count += counts[code];
    totals.sum += counts[code] * value;
    totals.squares += counts[code] * value * value;
  }
  return amountsOf(totals.zeros, totals.count, totals.sum, totals.squares);
}
