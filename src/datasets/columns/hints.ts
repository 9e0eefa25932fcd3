// What a column's values look like, so that a job can tell its task from the report alone.
import { holdsLabelSets, labelsIn, numberIn } from "../../spec/cells.js";
import type { ColumnReport } from "../../spec/report.js";

type Hints = Pick<ColumnReport, "numbers" | "distinct" | "labels">;

const MOST_COUNTED = 100;

/** Watches a column's numbers go by. Zeros and ones, which fill wide tables, cost a comparison. */
export class NumberWatch {
  private zero = false;
  private one = false;
  private fractions = false;
  private others?: Set<number>;

  see(value: number): void {
    if (value === 0) this.zero = true;
    else if (value === 1) this.one = true;
    else if (this.fractions || Number.isNaN(value)) return;
    else if (!Number.isInteger(value)) this.fractions = true;
    else {
      this.others ??= new Set();
      if (this.others.size <= MOST_COUNTED) this.others.add(value);
    }
  }

  hints(): Hints {
    if (this.fractions) return { numbers: "fractions" };
    const distinct = Number(this.zero) + Number(this.one) + (this.others?.size ?? 0);
    if (distinct === 0) return {};
    return { numbers: this.others ? "integers" : "binary", ...(distinct <= MOST_COUNTED && { distinct }) };
  }
}

/** `cells` are the column's distinct ones. */
export function categoryHints(cells: string[]): Hints {
  if (holdsLabelSets(cells)) return { labels: new Set(cells.flatMap(labelsIn)).size };
  const watch = new NumberWatch();
  for (const cell of cells) {
    const value = numberIn(cell);
    if (value === undefined || Math.abs(value) === Infinity) return {};
    watch.see(value);
  }
  const { numbers } = watch.hints();
  return numbers ? { numbers } : {};
}
