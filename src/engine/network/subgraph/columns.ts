// Which inputs are made from each of the user's columns, and what they would be if all its cells were typical. It walks
// the inputs in the order of layout.ts.

import type { TaskRequest } from "../../../spec/requests/task.js";
import { typicalInputs, typicalNumber } from "../../features/typical-inputs.js";
import { forecastOf } from "../../forecast/rows.js";
import { relationKey } from "../../graph/block.js";
import type { Sheet } from "../../native/sheet-binding.js";
import type { Summary } from "./description.js";
import type { IndexedGraph } from "./graph.js";
import type { Channel } from "./layout.js";
import { EXAMPLE, madeWidths, pairChannels } from "./layout.js";
import { uploadedTable } from "./mirrors.js";
import { signedLog } from "./sheet-loops.js";

/** Scaling turns it into the input's mean in training. */
const MEAN = Number.NaN;

/** One input that is made anew for each example. Places count from the first such input of its row. */
interface MadeInput {
  place: number;
  value: number;
  /** The place of the logarithm of the number of rows that it is made of. With no rows, it stays as it is. */
  count?: number;
  /** It is the sum of `value` over those rows. */
  isSum?: boolean;
}

/** The inputs that are made from some columns. */
export interface TypicalInputs {
  /** By table: the typical value at each place among its encoded inputs. */
  encoded: Map<string, Map<number, number>>;
  /** By the name of a sheet's scales. */
  made: Map<string, MadeInput[]>;
}

export interface SubgraphColumn extends TypicalInputs {
  /** A node type, or a relation's key. */
  table: string;
  column: string;
}

export function joinedColumns(columns: TypicalInputs[]): TypicalInputs {
  const all: TypicalInputs = { encoded: new Map(), made: new Map() };
  for (const { encoded, made } of columns) {
    for (const [table, places] of encoded)
      all.encoded.set(table, new Map([...(all.encoded.get(table) ?? []), ...places]));
    for (const [name, inputs] of made) all.made.set(name, [...(all.made.get(name) ?? []), ...inputs]);
  }
  return all;
}

/** Gives a row of an unscaled sheet, whose made inputs start at `first`, the values of a typical column. */
export function resetMade(inputs: MadeInput[], { values }: Sheet, first: number): void {
  for (const { place, value, count, isSum } of inputs) {
    const rows = count === undefined ? 1 : Math.expm1(values[first + count]);
    if (rows !== 0) values[first + place] = isSum ? signedLog(rows * value) : value;
  }
}

class ColumnFinder {
  readonly columns = new Map<string, SubgraphColumn>();
  /** The sheet that is being walked, and the place of its next input. */
  private sheet = EXAMPLE;
  private at = 0;

  constructor(
    private readonly graph: IndexedGraph,
    private readonly task: TaskRequest,
  ) {
    const { layout, history } = graph;
    for (const [name, { encoder }] of graph.tables)
      for (const [column, typical] of encoder ? typicalInputs(encoder) : [])
        this.columnOf(name, column).encoded.set(name, typical);
    for (const type of layout.types) this.node(type);
    const widths = madeWidths(layout, history);
    for (const channel of layout.channels) if (widths[relationKey(channel)] > 0) this.edge(channel);
    if (layout.examples !== undefined) this.example(layout.examples);
  }

  private node(type: string): void {
    const { layout, history } = this.graph;
    this.sheet = type;
    // The first input is 1 if the node exists, and otherwise 0, as its count would be.
    this.at = 1;
    this.dates(type, 0);
    for (const channel of layout.channels)
      if (layout.counts && channel.dst === type && !channel.summarised) this.past(channel);
    for (const summary of history.summaries ?? []) if (summary.type === type) this.summary(summary);
    if (type === layout.ends[0] && layout.nodeTarget > 0) this.targets(type, 3);
  }

  private edge(channel: Channel): void {
    this.sheet = relationKey(channel);
    this.at = 0;
    if (channel.aged) this.ages(this.timedTable(channel), 1 + this.graph.history.clock.windows.length);
    this.dates(channel.table);
    if (channel.target > 0) this.targets(channel.table, 1);
  }

  private example(table: string): void {
    const { layout, history } = this.graph;
    this.sheet = EXAMPLE;
    this.at = 1;
    this.dates(table);
    for (const channel of pairChannels(layout, history)) {
      const count = this.at++;
      this.ages(table, 1, count);
      this.sums(table, history.summed[table] ?? [], count);
      if (channel.target > 0) this.targets(table, 1);
    }
  }

  private past(channel: Channel): void {
    const { table, aged, target } = channel;
    const { clock, timed, summed } = this.graph.history;
    const columns = summed[table] ?? [];
    const count = this.at++;
    if (aged) this.ages(this.timedTable(channel), 2, count);
    for (const { column, unit } of columns) {
      this.sums(table, [{ column, unit }], count);
      this.next(table, column, { value: signedLog(this.typical(table, column) / unit), count });
    }
    for (const _ of aged ? clock.windows : []) {
      const start = this.at++;
      this.sums(table, columns, start);
      this.again(start, () => this.ages(this.timedTable(channel), 1 + columns.length, count));
    }
    if (target > 0) this.targets(table, timed ? 3 : 2);
  }

  private summary(summary: Summary): void {
    const { table, averaged, aged, windows, lasts } = summary;
    const count = this.at + (aged ? 2 : 0);
    const columns = [...this.columns.values()];
    const means = (): void => {
      for (const place of averaged) {
        const source = columns.find(({ encoded }) => encoded.get(table)?.has(place));
        this.next(table, source?.column, { value: source?.encoded.get(table)?.get(place) ?? MEAN, count });
      }
    };
    if (aged) this.ages(table, 2, count);
    this.summarySums(summary, count);
    means();
    for (const _ of windows) {
      const start = this.at;
      this.summarySums(summary, count);
      const width = this.at - start;
      this.again(start, () => this.ages(table, width, count));
    }
    for (const _ of lasts) {
      means();
      this.ages(table, 1, count);
    }
  }

  /** `all` is the place of the count of the whole past. */
  private summarySums({ table, summed, forecast }: Summary, all: number): void {
    this.sums(table, summed, this.at++);
    if (!forecast) return;
    const { column, where = {} } = forecastOf(this.task);
    const count = this.at++;
    const unit = summed.find((known) => known.column === column)?.unit ?? 1;
    this.next(table, column, { value: this.typical(table, column ?? "") / unit, count, isSum: true });
    for (const tested of Object.keys(where)) this.again(count, () => this.means(table, tested, 2, all));
  }

  private sums(table: string, columns: Summary["summed"], count: number): void {
    for (const { column, unit } of columns)
      this.next(table, column, { value: this.typical(table, column) / unit, count, isSum: true });
  }

  /** How many are known, and then `each` inputs for every class or column. */
  private targets(table: string, each: number): void {
    const count = this.at++;
    for (const target of this.graph.history.targets)
      this.means(table, target.column, each * (target.kind === "category" ? target.values.length : 1), count);
  }

  private dates(table: string, count?: number): void {
    for (const { column, cycles } of this.graph.history.dates[table] ?? [])
      if (column === this.graph.history.times[table]) this.ages(table, 3 + 2 * cycles.length, count);
      else this.means(table, column, 3 + 2 * cycles.length, count);
  }

  private ages(table: string, width: number, count?: number): void {
    const owner = this.timeOwner(table);
    this.means(owner, this.graph.history.times[owner], width, count);
  }

  private means(table: string, column: string | undefined, width: number, count?: number): void {
    for (let i = 0; i < width; i++) this.next(table, column, { value: MEAN, count });
  }

  /** Some inputs are made from two columns, such as a sum over a span of time. */
  private again(start: number, walk: () => void): void {
    const { at } = this;
    this.at = start;
    walk();
    this.at = at;
  }

  private next(table: string, column: string | undefined, input: Omit<MadeInput, "place">): void {
    const place = this.at++;
    if (column === undefined || !this.graph.tables.has(table)) return;
    const { made } = this.columnOf(table, column);
    made.set(this.sheet, [...(made.get(this.sheet) ?? []), { ...input, place }]);
  }

  private timedTable({ table, src }: Channel): string {
    return Object.hasOwn(this.graph.history.times, table) ? table : src;
  }

  /** A linked table may have its times from the rows that it refers to. Events are those that refer to others in turn. */
  private timeOwner(table: string, passed = [table]): string {
    const { relations, times } = this.graph.history;
    if (!this.graph.tables.get(table)?.stored.inheritsTime) return table;
    const parents = relations
      .filter(({ src, dst, reference }) => reference && src === table && Object.hasOwn(times, dst))
      .map(({ dst }) => dst)
      .filter((type) => !passed.includes(type));
    const parent = parents.find((type) => relations.some(({ src }) => src === type)) ?? parents[0];
    return parent === undefined ? table : this.timeOwner(parent, [...passed, parent]);
  }

  private typical(table: string, column: string): number {
    const encoder = this.graph.tables.get(table)?.encoder;
    return encoder ? typicalNumber(encoder, column) : MEAN;
  }

  private columnOf(name: string, column: string): SubgraphColumn {
    const table = uploadedTable(this.graph.history, name);
    const key = JSON.stringify([table, column]);
    const found = this.columns.get(key) ?? { table, column, encoded: new Map(), made: new Map() };
    this.columns.set(key, found);
    return found;
  }
}

/** The columns that a model reads, by table and then by name, so that no dataset's order shows. */
export const columnsRead = (graph: IndexedGraph, task: TaskRequest): SubgraphColumn[] =>
  [...new ColumnFinder(graph, task).columns].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, column]) => column);
