// A batch of examples as a model takes it: a subgraph, and the inputs of its nodes and edges at the examples' times.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Standard } from "../../features/derivations.js";
import { bounded } from "../../features/derivations.js";
import type { BlockRelation, HostEdges } from "../../graph/block.js";
import { mapTypes, NO_NODES, relationKey, rowsUpTo } from "../../graph/block.js";
import type { Visit } from "../../graph/columns/selection.js";
import type { SparseRows } from "../../native/operands.js";
import type { Subgraph, SubgraphRows } from "../../samplers/subgraph.js";
import { sampleSubgraph } from "../../samplers/subgraph.js";
import type { IndexedChannel, IndexedGraph } from "./graph.js";
import type { GroupTimes, Sheet } from "./history.js";
import { logAge, writeEarlierTargets, writePairPast, writePast } from "./history.js";
import { EXAMPLE, madeWidths, pairChannels } from "./layout.js";
import type { InputTable } from "./table.js";

/** Sparse features wider than this stay sparse. */
const WIDEST_DENSE = 512;

export interface Query {
  /** For each of the layout's ends, the examples' nodes. A node of −1 is one of which nothing is known. */
  ends: Int32Array[];
  /** When each example reads the graph; without times, +∞. */
  times: Float64Array;
  /** An example reads the targets of examples whose times are before this. */
  knownBefore: Float64Array;
  /** Of edge examples: their rows in their relation's table. */
  rows?: Int32Array;
}

export interface SubgraphBatch extends Pick<Subgraph, "blocks" | "rows" | "seedRows"> {
  /** By node type, [rows, width]. */
  inputs: Record<string, Float32Array | SparseRows>;
  widths: Record<string, number>;
  /** [examples, width], of edge examples. */
  examples?: Float32Array;
}

/** Is shown each sheet before it is scaled, under the name of its scales. */
export type Observer = (name: string, sheet: Sheet) => void;

const newSheet = (count: number, width: number, column: number): Sheet => ({
  values: new Float32Array(count * width),
  width,
  column,
});

/** Examples that share their times share rows. Where an example's own pair is hidden, each is alone. */
function groupsOf(
  { ends, times, knownBefore }: Query,
  { layout, history }: IndexedGraph,
): GroupTimes & { groups: Int32Array } {
  if (!history.timed && layout.examples !== undefined) {
    const hidden = { src: layout.ends[0], dst: layout.ends[1], sources: ends[0], destinations: ends[1] };
    return { groups: rowsUpTo(times.length), times, knownBefore, hidden };
  }
  const latest = new Map<number, number>();
  const firsts: number[] = [];
  const groups = new Int32Array(times.length).map((_, i) => {
    const group = latest.get(times[i]);
    if (group !== undefined && knownBefore[firsts[group]] === knownBefore[i]) return group;
    latest.set(times[i], firsts.length);
    return firsts.push(i) - 1;
  });
  return {
    groups,
    times: Float64Array.from(firsts, (i) => times[i]),
    knownBefore: Float64Array.from(firsts, (i) => knownBefore[i]),
  };
}

/** Each date as whether it is past, its age twice, and its place in the day and the week. One still to come is a blank. */
function writeDates(
  graph: IndexedGraph,
  table: string,
  rows: Int32Array,
  timeAt: (i: number) => number,
  sheet: Sheet,
): void {
  const { values, width } = sheet;
  for (const { column, cycles } of graph.history.dates[table] ?? []) {
    const read = graph.table(table).measure(column);
    // Edges go on ageing after training, and the model has seen none older than this.
    const oldest =
      graph.edges.has(table) && column === graph.history.times[table] ? graph.history.clock.span : Infinity;
    for (let i = 0; i < rows.length; i++) {
      const date = rows[i] < 0 ? Number.NaN : read(rows[i]);
      const age = Math.min(oldest, timeAt(i) - date);
      let at = i * width + sheet.column;
      values[at++] = Number(age >= 0);
      values[at++] = age >= 0 ? Math.log1p(age / graph.history.clock.tick) : Number.NaN;
      values[at++] = age >= 0 ? age / graph.history.clock.span : Number.NaN;
      for (let c = 0; age >= 0 && c < cycles.length; c++) {
        const angle = (2 * Math.PI * (date % cycles[c])) / cycles[c];
        values[at++] = Math.sin(angle);
        values[at++] = Math.cos(angle);
      }
    }
    sheet.column += 3 + 2 * cycles.length;
  }
}

/** Standardises the last columns. One that never varied in training says nothing that the model has learned to read. */
function scale({ values, width }: Sheet, scales: Standard[]): void {
  const first = width - scales.length;
  const means = Float64Array.from(scales, ({ mean }) => mean);
  const factors = Float64Array.from(scales, ({ deviation }) => (deviation > 0 ? 1 / deviation : 0));
  for (let row = first; row < values.length; row += width)
    for (let c = 0; c < means.length; c++) values[row + c] = bounded((values[row + c] - means[c]) * factors[c]) || 0;
}

/** A wide, sparse table's rows, followed by the sheet's. */
function joinSparse(table: InputTable, nodes: Int32Array, { values: made, width }: Sheet): SparseRows {
  const offsets = new Float64Array(nodes.length + 1);
  const indices: number[] = [];
  const values: number[] = [];
  const append: Visit = (place, value) => {
    indices.push(place);
    values.push(value);
  };
  for (let i = 0; i < nodes.length; i++) {
    if (nodes[i] >= 0) table.visit(nodes[i], append);
    for (let c = 0; c < width; c++) append(table.width + c, made[i * width + c]);
    offsets[i + 1] = values.length;
  }
  return { width: table.width + width, offsets, indices: Int32Array.from(indices), values: Float32Array.from(values) };
}

export class BatchMaker {
  private readonly widths: Record<string, number>;

  constructor(
    private readonly graph: IndexedGraph,
    private readonly spec: TrainSpec,
    private readonly observe?: Observer,
  ) {
    this.widths = madeWidths(graph.layout, graph.history);
  }

  /** `key` decides a uniform draw. Scores and predictions use the same one every time. */
  make(query: Query, key = 0): SubgraphBatch {
    const { graph } = this;
    const { types, ends, examples } = graph.layout;
    const { fanouts = [], order } = this.spec.sampler;
    const { groups, ...when } = groupsOf(query, graph);
    const allTypes = [...new Set([...types, ...graph.channels.flatMap(({ src, dst }) => [src, dst])])];
    const subgraph = sampleSubgraph(allTypes, graph.channels, {
      ...when,
      seeds: ends.map((type, end) => ({ type, nodes: query.ends[end], groups })),
      fanouts,
      uniform: order === "uniform" ? { key, nodeKey: (type, node) => graph.nodeKey(type, node) } : undefined,
    });
    const { blocks, rows, seedRows } = subgraph;
    const inputs = Object.fromEntries(types.map((type) => [type, this.nodeInputs(type, subgraph, when)]));
    for (const [layer, block] of blocks.entries())
      for (const [r, channel] of graph.channels.entries()) {
        const relation: BlockRelation & HostEdges = block.relations[r];
        if (relation.sources.length > 0)
          relation.inputs = this.edgeInputs(
            channel,
            relation.offsets,
            subgraph.entries[layer][r],
            rows[channel.dst],
            when,
          );
      }
    const widths = mapTypes(inputs, (_, type) => graph.table(type).width + this.widths[type]);
    return {
      blocks,
      rows,
      seedRows,
      inputs,
      widths,
      examples: examples === undefined ? undefined : this.exampleInputs(examples, query),
    };
  }

  private finish(name: string, sheet: Sheet): Float32Array {
    this.observe?.(name, sheet);
    scale(sheet, this.graph.history.scales[name] ?? []);
    return sheet.values;
  }

  /** It gives the blocks their degrees too. */
  private nodeInputs(type: string, { rows: byType, blocks }: Subgraph, when: GroupTimes): Float32Array | SparseRows {
    const { graph } = this;
    const rows = byType[type];
    const table = graph.table(type);
    const timeAt = (i: number): number => when.times[rows.groups[i]];
    const timeOf = graph.timeOf(type);
    // An example's own node may be younger than the example, where the data has such faults. It is then a blank.
    const nodes = rows.nodes.map((node, i) => (node < 0 || timeOf(node) > timeAt(i) ? -1 : node));

    const stored = table.isSparse && table.width > WIDEST_DENSE ? 0 : table.width;
    const sheet = newSheet(nodes.length, stored + this.widths[type], stored + 1);
    for (let i = 0; i < nodes.length; i++) {
      if (nodes[i] < 0) continue;
      if (stored > 0) table.copy(nodes[i], sheet.values, i * sheet.width);
      sheet.values[i * sheet.width + stored] = 1;
    }
    writeDates(graph, type, nodes, timeAt, sheet);
    for (const [r, channel] of graph.channels.entries()) {
      if (channel.dst !== type) continue;
      const degrees = writePast(graph, channel, rows, when, graph.layout.counts ? sheet : undefined);
      let norms: Float32Array | undefined;
      const loopedNorms = (): Float32Array => {
        norms ??= degrees.map((degree) => 1 / Math.sqrt(1 + degree));
        return norms;
      };
      for (const { relations } of blocks)
        (relations[r] as BlockRelation).degrees = { inDegrees: () => degrees, loopedNorms };
    }
    if (graph.earlierTargets && type === graph.layout.ends[0])
      writeEarlierTargets(graph.earlierTargets, rows, when, sheet);
    const values = this.finish(type, sheet);
    return stored === table.width ? values : joinSparse(table, nodes, sheet);
  }

  private edgeInputs(
    channel: IndexedChannel,
    offsets: HostEdges["offsets"],
    entries: Int32Array,
    destinations: SubgraphRows,
    { times, knownBefore }: GroupTimes,
  ): Float32Array | undefined {
    const { graph } = this;
    const { timeline, aged, target } = channel;
    const { clock, timed } = graph.history;
    const table = graph.table(channel.table);
    const name = relationKey(channel);
    const sheet = newSheet(entries.length, table.width + this.widths[name], table.width);
    const { values, width } = sheet;
    if (width === 0) return undefined;

    const groups = new Int32Array(entries.length);
    for (let v = 0; v + 1 < offsets.length; v++)
      for (let e = offsets[v]; e < offsets[v + 1]; e++) groups[e] = destinations.groups[v];
    const rows = entries.map((entry) => timeline.rows[entry]);
    const { windows } = clock;
    for (let e = 0; e < entries.length; e++) {
      const from = timeline.times[entries[e]];
      table.copy(rows[e], values, e * width);
      if (target > 0 && (!timed || from <= knownBefore[groups[e]]))
        graph.targets?.add(rows[e], values, (e + 1) * width - target);
      if (!aged) continue;
      const age = times[groups[e]] - from;
      const at = e * width + table.width;
      values[at] = logAge(age, clock);
      for (let w = 0; w < windows.length; w++) values[at + 1 + w] = windows[w] / (windows[w] + age);
    }
    if (aged) sheet.column += 1 + windows.length;
    writeDates(graph, channel.table, rows, (e) => times[groups[e]], sheet);
    return this.finish(name, sheet);
  }

  private exampleInputs(name: string, { ends, times, knownBefore, rows = NO_NODES }: Query): Float32Array {
    const { graph } = this;
    const table = graph.table(name);
    const sheet = newSheet(rows.length, table.width + this.widths[EXAMPLE], table.width + 1);
    for (let i = 0; i < rows.length; i++) {
      table.copy(rows[i], sheet.values, i * sheet.width);
      sheet.values[i * sheet.width + table.width] = Number(
        graph.layout.ends[0] === graph.layout.ends[1] && ends[0][i] === ends[1][i],
      );
    }
    writeDates(graph, name, rows, (i) => times[i], sheet);
    const counted = new Set(pairChannels(graph.layout, graph.history).map(relationKey));
    for (const channel of graph.channels)
      if (counted.has(relationKey(channel)))
        writePairPast(graph, channel, { sources: ends[0], destinations: ends[1] }, { times, knownBefore }, sheet);
    return this.finish(EXAMPLE, sheet);
  }
}
