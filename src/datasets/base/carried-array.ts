import { counted, quoted } from "../refusals.js";
import type { Fault, Row } from "../tables/row.js";
import { type ArrayColumn, rowWriter } from "../tables/sources/source.js";
import { readVector } from "../tables/vectors.js";
import type { JoinedColumn } from "./joined-columns.js";

/** A base's array of features or of numeric labels. It is copied as numbers, with the rows that new cells give. */
export class CarriedArray implements ArrayColumn {
  readonly name: string;
  private readonly given = new Map<string, Float32Array>();
  private readonly write = rowWriter();

  constructor(
    private readonly column: JoinedColumn,
    /** `rows` are those that stay. */
    private readonly base: { rows: Int32Array; width: number; read(row: number): Float32Array },
    readonly isLabel: boolean,
    private readonly blankClears = false,
  ) {
    this.name = column.name;
  }

  /** The numbers in a new row's cell, which may be none. */
  read(row: Row): Float32Array | Fault | undefined {
    const [value, { width }] = [this.column.added?.(row), this.base];
    if (value === "" && this.blankClears) return new Float32Array(width).fill(Number.NaN);
    if (!value) return undefined;
    const numbers: number[] = [];
    const isVector = readVector(this.write(row.line, [width === 1 ? `[${value}]` : value]), 0, numbers);
    if (isVector && numbers.length === width && !numbers.some((number) => Math.abs(number) === Infinity)) {
      return Float32Array.from(numbers);
    }
    const detail = `${quoted(value)} in ${quoted(this.name)} must hold ${counted(width, "number")}, as in the base.`;
    return { line: row.line, column: this.name, value, detail };
  }

  /** True if that changes a node of the base, which is at `node`. */
  set(id: string, node: number, numbers: Float32Array): boolean {
    if (!this.given.has(id)) this.given.set(id, numbers);
    return node >= 0 && this.base.read(node).some((value, i) => !Object.is(value + 0, numbers[i] + 0));
  }

  values: ArrayColumn["values"] = (ids) => {
    const { rows, width, read } = this.base;
    const given = new Map([...this.given].map(([id, numbers]) => [ids.findText(id), numbers]));
    function* pieces(): Generator<Float64Array> {
      const piece = new Float64Array(width);
      for (let node = 0; node < ids.count; node++) {
        const numbers = given.get(node) ?? (node < rows.length ? read(rows[node]) : undefined);
        if (numbers) piece.set(numbers);
        yield numbers ? piece : piece.fill(Number.NaN);
      }
    }
    return { file: "the base", rows: ids.count, width, pieces };
  };
}
