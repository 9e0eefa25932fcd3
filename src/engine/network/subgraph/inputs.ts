// A batch of examples as a model takes it: a subgraph, and the inputs of its nodes and edges at the examples' times.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Standard } from "../../features/derivations.js";
import { LIMIT } from "../../features/derivations.js";
import type { BlockRelation, HostEdges } from "../../graph/block.js";
import { mapTypes, NO_NODES, relationKey, rowsUpTo } from "../../graph/block.js";
import type { Visit } from "../../graph/columns/selection.js";
import type { SparseRows } from "../../native/operands.js";
import type { Sheet } from "../../native/sheet-binding.js";
import type { Readings } from "../../native/timeline-binding.js";
import type { Subgraph, SubgraphRows } from "../../samplers/subgraph.js";
import { sampleSubgraph } from "../../samplers/subgraph.js";
import { resetMade } from "./columns.js";
import type { History } from "./description.js";
import type { IndexedChannel, IndexedGraph } from "./graph.js";
import type { GroupTimes } from "./history.js";
import { writeEarlierTargets, writePairPast, writePast } from "./history.js";
import { EXAMPLE, madeWidths, pairChannels } from "./layout.js";
import type { Occlusion } from "./occlusion.js";
import { occluded } from "./occlusion.js";
import { sheetLoops } from "./sheet-loops.js";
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
  /** What each example goes without. */
  without?: Occlusion[];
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
  { ends, times, knownBefore, without }: Query,
  { layout, history }: IndexedGraph,
): GroupTimes & { groups: Int32Array } {
  if (!history.timed && layout.examples !== undefined) {
    const hidden = { src: layout.ends[0], dst: layout.ends[1], sources: ends[0], destinations: ends[1] };
    return { groups: rowsUpTo(times.length), times, knownBefore, hidden, without };
  }
  const latest = new Map<number, number>();
  const firsts: number[] = [];
  const groups = new Int32Array(times.length).map((_, i) => {
    const group = latest.get(times[i]);
    const isLike = (first: number): boolean =>
      knownBefore[first] === knownBefore[i] && without?.[first] === without?.[i];
    if (group !== undefined && isLike(firsts[group])) return group;
    latest.set(times[i], firsts.length);
    return firsts.push(i) - 1;
  });
  return {
    groups,
    times: Float64Array.from(firsts, (i) => times[i]),
    knownBefore: Float64Array.from(firsts, (i) => knownBefore[i]),
    without: without && firsts.map((i) => without[i]),
  };
}

/** A row of −1 has blank dates. */
function writeDates(graph: IndexedGraph, table: string, rows: Int32Array, readings: Readings, sheet: Sheet): void {
  const { clock, times } = graph.history;
  for (const { column, cycles } of graph.history.dates[table] ?? []) {
    // Edges go on ageing after training, and the model has seen none older than this.
    const oldest = graph.edges.has(table) && column === times[table] ? clock.span : Infinity;
    const dates = graph.table(table).measureRows(column, rows);
    sheetLoops().writeDates({ ...readings, dates, oldest, cycles, clock, sheet });
    sheet.column += 3 + 2 * cycles.length;
  }
}

/** Standardises the last columns. One that never varied in training says nothing that the model has learned to read. */
function scale({ values, width }: Sheet, scales: Standard[]): void {
  const means = new Float64Array(scales.map(({ mean }) => mean));
  const factors = new Float64Array(scales.map(({ deviation }) => (deviation > 0 ? 1 / deviation : 0)));
  sheetLoops().scaleColumns({ values, width, means, factors, limit: LIMIT });
}

/** Of a sheet's row that goes without a column of its table: the typical value at each of that column's places. */
type TypicalAt = (row: number) => Map<number, number> | undefined;

const typicalIn =
  (table: string, rows: Int32Array, groups: Int32Array, without?: Occlusion[]): TypicalAt =>
  (i) =>
    rows[i] < 0 ? undefined : without?.[groups[i]].columns?.encoded.get(table);

/** A wide, sparse table's rows, followed by the sheet's. */
function joinSparse(
  table: InputTable,
  nodes: Int32Array,
  { values: made, width }: Sheet,
  typicalAt: TypicalAt,
): SparseRows {
  const offsets = new Float64Array(nodes.length + 1);
  const indices: number[] = [];
  const values: number[] = [];
  const append: Visit = (place, value) => {
    indices.push(place);
    values.push(value);
  };
  for (let i = 0; i < nodes.length; i++) {
    const typical = typicalAt(i);
    if (typical) {
      const row = new Map<number, number>();
      table.visit(nodes[i], (place, value) => row.set(place, typical.has(place) ? 0 : value));
      for (const [place, value] of typical) if (value !== 0) row.set(place, value);
      for (const [place, value] of [...row].sort(([a], [b]) => a - b)) append(place, value);
    } else if (nodes[i] >= 0) table.visit(nodes[i], append);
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
    private readonly scales: History["scales"] = graph.history.scales,
    private readonly observe?: Observer,
  ) {
    this.widths = madeWidths(graph.layout, graph.history);
  }

  /** `key` decides a uniform draw. Scores and predictions use the same one every time. */
  make(query: Query, key = 0): SubgraphBatch {
    const when = groupsOf(query, this.graph);
    return occluded(this.graph, when.without ?? [], when.times, () =>
      this.fill(query, this.draw(query, key, when), when),
    );
  }

  /** A batch's subgraph, without its inputs. */
  draw(query: Query, key = 0, { groups, times, hidden } = groupsOf(query, this.graph)): Subgraph {
    const { graph } = this;
    const { types, ends } = graph.layout;
    const { fanouts = [], order } = this.spec.sampler;
    const allTypes = [...new Set([...types, ...graph.channels.flatMap(({ src, dst }) => [src, dst])])];
    return sampleSubgraph(allTypes, graph.channels, {
      times,
      hidden,
      seeds: ends.map((type, end) => ({
        type,
        nodes: query.ends[end],
        groups: groups.subarray(0, query.ends[end].length),
      })),
      fanouts,
      uniform: order === "uniform" ? { key, nodeKey: (type, node) => graph.nodeKey(type, node) } : undefined,
    });
  }

  private fill(query: Query, subgraph: Subgraph, when: GroupTimes): SubgraphBatch {
    const { graph } = this;
    const { types, examples } = graph.layout;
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

  /** Makes typical the column that each row's group goes without. The sheet's rows are `rows` of `table`. */
  private occlude(
    name: string,
    sheet: Sheet,
    table: string,
    { nodes, groups }: SubgraphRows,
    without?: Occlusion[],
  ): void {
    const encoded = sheet.width - this.widths[name];
    const typicalAt = typicalIn(table, nodes, groups, without);
    for (let i = 0; without && i < nodes.length; i++) {
      const made = without[groups[i]].columns?.made.get(name);
      if (made) resetMade(made, sheet, i * sheet.width + encoded);
      const typical = encoded > 0 && typicalAt(i);
      if (typical) for (const [place, value] of typical) sheet.values[i * sheet.width + place] = value;
    }
  }

  private finish(name: string, sheet: Sheet): Float32Array {
    this.observe?.(name, sheet);
    scale(sheet, this.scales[name] ?? []);
    const { values } = sheet;
    const { clip } = this.spec.features;
    for (let i = 0; clip && i < values.length; i++) values[i] = Math.max(-clip, Math.min(clip, values[i]));
    return values;
  }

  /** It gives the blocks their degrees too. */
  private nodeInputs(type: string, { rows: byType, blocks }: Subgraph, when: GroupTimes): Float32Array | SparseRows {
    const { graph } = this;
    const rows = byType[type];
    const table = graph.table(type);
    const column: string | undefined = graph.history.times[type];
    const made = column === undefined ? undefined : table.measureRows(column, rows.nodes);
    // An example's own node may be younger than the example, where the data has such faults. It is then a blank.
    const nodes = made ? rows.nodes.map((node, i) => (made[i] > when.times[rows.groups[i]] ? -1 : node)) : rows.nodes;

    const stored = table.isSparse && table.width > WIDEST_DENSE ? 0 : table.width;
    const sheet = newSheet(nodes.length, stored + this.widths[type], stored + 1);
    if (stored > 0) table.copyRows(nodes, sheet);
    for (let i = 0; i < nodes.length; i++) if (nodes[i] >= 0) sheet.values[i * sheet.width + stored] = 1;
    writeDates(graph, type, nodes, { groups: rows.groups, groupTimes: when.times }, sheet);
    for (const [r, channel] of graph.channels.entries()) {
      if (channel.dst !== type) continue;
      const degrees = writePast(
        graph,
        channel,
        rows,
        when,
        graph.layout.counts && !channel.summarised ? sheet : undefined,
      );
      let norms: Float32Array | undefined;
      const loopedNorms = (): Float32Array => {
        norms ??= degrees.map((degree) => 1 / Math.sqrt(1 + degree));
        return norms;
      };
      for (const { relations } of blocks)
        (relations[r] as BlockRelation).degrees = { inDegrees: () => degrees, loopedNorms };
    }
    for (const index of graph.summaries)
      if (index.summary.type === type) index.write(rows, when.times, graph.history.clock, sheet);
    if (graph.earlierTargets && type === graph.layout.ends[0])
      writeEarlierTargets(graph.earlierTargets, rows, when, sheet);
    this.occlude(type, sheet, type, { nodes, groups: rows.groups }, when.without);
    const values = this.finish(type, sheet);
    if (stored === table.width) return values;
    return joinSparse(table, nodes, sheet, typicalIn(type, nodes, rows.groups, when.without));
  }

  private edgeInputs(
    channel: IndexedChannel,
    offsets: HostEdges["offsets"],
    entries: Int32Array,
    destinations: SubgraphRows,
    { times, knownBefore, without }: GroupTimes,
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
    const rows = new Int32Array(entries.length);
    const dates = new Float64Array(entries.length);
    for (let e = 0; e < entries.length; e++) {
      rows[e] = timeline.rows[entries[e]];
      dates[e] = timeline.times[entries[e]];
    }
    table.copyRows(rows, sheet);
    for (let e = 0; target > 0 && e < entries.length; e++)
      if (!timed || dates[e] <= knownBefore[groups[e]]) graph.targets?.add(rows[e], values, (e + 1) * width - target);
    const readings = { groups, groupTimes: times };
    if (aged) {
      sheetLoops().writeAges({ ...readings, dates, clock, sheet });
      sheet.column += 1 + clock.windows.length;
    }
    writeDates(graph, channel.table, rows, readings, sheet);
    this.occlude(name, sheet, channel.table, { nodes: rows, groups }, without);
    return this.finish(name, sheet);
  }

  private exampleInputs(name: string, { ends, times, knownBefore, without, rows = NO_NODES }: Query): Float32Array {
    const { graph } = this;
    const table = graph.table(name);
    const sheet = newSheet(rows.length, table.width + this.widths[EXAMPLE], table.width + 1);
    table.copyRows(rows, sheet);
    for (let i = 0; i < rows.length; i++) {
      sheet.values[i * sheet.width + table.width] = Number(
        graph.layout.ends[0] === graph.layout.ends[1] && ends[0][i] === ends[1][i],
      );
    }
    writeDates(graph, name, rows, { groups: rowsUpTo(rows.length), groupTimes: times }, sheet);
    const counted = new Set(pairChannels(graph.layout, graph.history).map(relationKey));
    for (const channel of graph.channels)
      if (counted.has(relationKey(channel)))
        writePairPast(
          graph,
          channel,
          { sources: ends[0], destinations: ends[1] },
          { times, knownBefore, without },
          sheet,
        );
    this.occlude(EXAMPLE, sheet, name, { nodes: rows, groups: rowsUpTo(rows.length) }, without);
    return this.finish(EXAMPLE, sheet);
  }
}

/** The same examples, all without the same parts of the graph. */
export const queryWithout = (query: Query, occlusion: Occlusion): Query => ({
  ...query,
  without: Array.from(query.times, () => occlusion),
});
