// A dataset as such a model reads it: its tables, and each relation's edges indexed by time.

import { timeColumnOf } from "../../../spec/defaults/split.js";
import { unworkable } from "../../../spec/problem.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { sum } from "../../../spec/sums.js";
import type { Encoder } from "../../features/encoder.js";
import { givenTime } from "../../features/given-cells.js";
import { parentsOf } from "../../forecast/rows.js";
import { relationKey, rowsUpTo } from "../../graph/block.js";
import { isNumberColumn } from "../../graph/columns/cells.js";
import type { NodeSet, Relation } from "../../graph/data.js";
import type { Withheld } from "../../graph/drawable.js";
import type { GivenNode, Growth } from "../../graph/growth.js";
import type { AddValues, TimedEntries } from "../../graph/timeline.js";
import { firstLater, justAfter, newEntries, Timeline } from "../../graph/timeline.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { hash, keyOf } from "../../random.js";
import type { TimedRelation } from "../../samplers/subgraph.js";
import { viewArray } from "../../storage/arrays.js";
import { cellOf } from "../given-input.js";
import type { History, SubgraphDescription, Summary } from "./description.js";
import { EdgeRows } from "./edges.js";
import { KnownTargets } from "./known-targets.js";
import type { Channel, Layout } from "./layout.js";
import { layoutOf } from "./layout.js";
import type { GraphSource } from "./source.js";
import { exampleTable, keyOfEdge, lastTimeOf, nodeKeys, relationPlaces } from "./source.js";
import { forecastValues, SummaryIndex } from "./summaries.js";
import { asTable, InputTable, timesOf } from "./table.js";
export interface IndexedChannel extends Channel, TimedRelation {}

const NONE: never[] = [];

export class IndexedGraph {
  readonly layout: Layout;
  readonly history: History;
  /** By node type or relation key. */
  readonly tables = new Map<string, InputTable>();
  readonly edges = new Map<string, EdgeRows>();
  readonly channels: IndexedChannel[];
  readonly summaries: SummaryIndex[];
  /** Of the examples' table, where other examples' targets are inputs. */
  targets?: KnownTargets;
  /** Each node's own earlier targets, where those are inputs. */
  readonly earlierTargets?: Timeline;
  /** The time of the last row, a question's included. */
  lastTime = -Infinity;

  private readonly places: number[];
  private readonly keys: Record<string, Int32Array>;
  private readonly timeReaders = new Map<string, (row: number) => number>();
  private readonly valueAdders = new Map<string, AddValues>();
  private askedIds?: GraphSource["idOf"];

  constructor(
    readonly source: GraphSource,
    description: SubgraphDescription,
    /** Rows that carry no message and count for nothing. */
    private readonly withheld: Withheld = [],
  ) {
    const { data } = source;
    const { history, encoders, edgeEncoders = {}, spec, trainedEdges } = description;
    this.history = history;
    this.layout = layoutOf(description);
    const { types, examples, ends, nodeTarget } = this.layout;
    this.places = relationPlaces(data, history.relations);
    const channels = this.layout.channels.filter(({ src, dst }) => types.includes(src) && types.includes(dst));
    const { summaries = [] } = history;
    // A summary reads the times of every table on its path.
    const onPaths = new Set(summaries.flatMap(({ path }) => path));
    const summarised = history.relations.flatMap((relation) =>
      onPaths.has(relationKey(relation)) ? relation.src : [],
    );
    this.keys = Object.fromEntries(
      Array.from(new Set([...types, ...summarised]), (type) => [type, nodeKeys(source, type)]),
    );
    for (const nodes of data.nodeTypes)
      if (Object.hasOwn(this.keys, nodes.name)) this.openTable(nodes, encoders[nodes.name]);
    const { relations } = wholeGraph(data);
    for (const [trained, r] of this.places.entries()) {
      const key = relationKey(history.relations[trained]);
      if (key !== examples && !channels.some(({ table }) => table === key)) continue;
      this.openTable(asTable(data.relations[r], key), edgeEncoders[key]);
      this.edges.set(key, new EdgeRows(relations[r]));
    }
    this.lastTime = lastTimeOf(data, history, this.places);

    if (examples !== undefined && history.targets.length > 0 && channels.length > 0)
      this.targets = new KnownTargets(
        this.table(examples).stored,
        history.targets,
        trainedEdges && this.marked(trainedEdges),
      );
    if (nodeTarget > 0) this.earlierTargets = this.indexTargets(nodeSet(data, ends[0]), spec);
    this.channels = this.layout.channels.map((channel) => {
      const isRead = channels.includes(channel);
      const entries = isRead ? this.entriesOf(channel, 0, this.edgeRows(channel.table).count) : newEntries(0);
      const width = isRead ? channel.summed + channel.target : 0;
      const addValues = isRead ? this.valuesOf(channel) : undefined;
      return { ...channel, timeline: new Timeline(nodeSet(data, channel.dst).count, entries, width, addValues) };
    });
    const parents = new Map<number, Int32Array>();
    this.summaries = summaries.map((summary) => this.indexSummary(summary, spec.task, parents));
  }

  get bytes(): number {
    const indexes = [...this.channels, ...this.summaries].map(({ timeline }) => timeline.bytes);
    const rows = Array.from(this.edges.values(), ({ count }) => 4 * count);
    return sum([...indexes, ...rows, ...Array.from(this.tables.values(), ({ bytes }) => bytes)]);
  }

  table(name: string): InputTable {
    const table = this.tables.get(name);
    if (!table) throw new Error(`The model reads no table "${name}".`);
    return table;
  }

  edgeRows(name: string): EdgeRows {
    const rows = this.edges.get(name);
    if (!rows) throw new Error(`The model reads no relation ${name}.`);
    return rows;
  }

  /** The dataset's relation that the model knows by this key, if the key is one of a relation. */
  storedRelation(key: string): Relation | undefined {
    const trained = this.history.relations.findIndex((relation) => relationKey(relation) === key);
    return this.source.data.relations[this.places[trained]];
  }

  /** The model's key for one of the dataset's relations. */
  keyOfRelation(relation: Relation): string {
    return relationKey(this.history.relations[this.places.indexOf(this.source.data.relations.indexOf(relation))]);
  }

  /** When a row came to be: −∞ in a table without times, and NaN where its time is blank. */
  timeOf(table: string): (row: number) => number {
    return this.timeReaders.get(table) ?? (() => -Infinity);
  }

  nodeKey(type: string, node: number): number {
    return this.keys[type][node] ?? keyOf(0, this.askedIds?.(type, node) ?? "");
  }

  /** Adds an edge's summed columns, and then its target, to a list of totals. */
  valuesOf({ table, summed, target }: Channel): AddValues {
    const known = this.valueAdders.get(table);
    if (known) return known;
    const columns = this.history.summed[table] ?? NONE;
    const readers = columns.map(({ column }) => this.table(table).measure(column));
    const add: AddValues = (row, into) => {
      for (let c = 0; c < summed; c++) into[c] += readers[c](row) / columns[c].unit || 0;
      if (target > 0) this.targets?.add(row, into, summed);
    };
    this.valueAdders.set(table, add);
    return add;
  }

  /** The rows of a channel that lead from `source` to `destination`. */
  rowsBetween({ table, forward, backward }: Channel, source: number, destination: number): number[] {
    const edges = this.edgeRows(table);
    const turned = backward && !(forward && source === destination);
    return [
      ...(forward ? edges.between(source, destination) : NONE),
      ...(turned ? edges.between(destination, source) : NONE),
    ];
  }

  /** Runs `use` on the graph with a question's additions. `idOf` knows the new nodes too. */
  withGrowth<T>(growth: Growth | undefined, idOf: GraphSource["idOf"], use: () => T): T {
    const { lastTime } = this;
    const undo: (() => void)[] = [];
    try {
      this.askedIds = idOf;
      if (growth) this.grow(growth, undo);
      return use();
    } finally {
      for (const step of undo) step();
      for (const held of [...this.tables.values(), ...this.edges.values()]) held.forget();
      this.targets?.given.clear();
      this.lastTime = lastTime;
      this.askedIds = undefined;
    }
  }

  private grow(growth: Growth, undo: (() => void)[]): void {
    const given = new Map(Object.keys(this.keys).map((type) => [type, growth.nodes[type]]));
    for (const [trained, r] of this.places.entries()) {
      const key = relationKey(this.history.relations[trained]);
      const edges = this.edges.get(key);
      if (!edges) continue;
      const rows = new Map<number, GivenNode>();
      for (const [destination, added] of growth.edges[r])
        for (const edge of added) rows.set(edges.add(edge.source, destination), edge.given);
      given.set(key, rows);
    }
    for (const [name, rows] of given) for (const [row, cells] of rows) this.noteTime(name, row, cells);
    for (const [name, rows] of given) this.table(name).give(this.withTimes(name, rows, given));
    const { examples, ends } = this.layout;
    const labelled = this.history.fromLabels ? undefined : given.get(examples ?? ends[0]);
    for (const [row, cells] of labelled ?? []) this.targets?.given.set(row, cells);

    for (const channel of this.channels) {
      const edges =
        this.layout.types.includes(channel.src) && this.layout.types.includes(channel.dst)
          ? this.edges.get(channel.table)
          : undefined;
      const added = edges ? this.entriesOf(channel, edges.count, edges.count + edges.added.length) : newEntries(0);
      undo.push(channel.timeline.extend(growth.counts[channel.dst], added));
    }
    for (const index of this.summaries) {
      const { type, table } = index.summary;
      undo.push(index.extend(growth.counts[type], growth.edges, growth.nodes[table]));
    }
    if (!this.earlierTargets) return;
    const newNodes = Int32Array.from(labelled?.keys() ?? []).filter((row) => row >= this.table(ends[0]).stored.count);
    const entries = { ...newEntries(newNodes.length), destinations: newNodes, rows: newNodes };
    entries.times.set(Array.from(newNodes, (row) => justAfter(this.timeOf(ends[0])(row))));
    undo.push(this.earlierTargets.extend(growth.counts[ends[0]], entries));
  }

  private noteTime(name: string, row: number, cells: GivenNode): void {
    const column = this.history.times[name];
    const time = column === undefined ? undefined : givenTime(cellOf(cells, column));
    if (time === undefined) return;
    if (row < this.table(name).stored.count && time !== this.timeOf(name)(row)) {
      const detail = `A stored node's time cannot change in "add". Leave "${column}" out, or ask with "asOf".`;
      throw unworkable("invalid-value", `${cells.pointer}/values`, detail);
    }
    this.lastTime = Math.max(this.lastTime, time);
  }

  /** A new row without a time is as late as the last one, but a node that is only an id exists from its first edge. */
  private withTimes(
    name: string,
    rows: Map<number, GivenNode>,
    given: Map<string, Map<number, GivenNode>>,
  ): Map<number, GivenNode> {
    const column = this.history.times[name];
    if (column === undefined || !Number.isFinite(this.lastTime)) return rows;
    const { count } = this.table(name).stored;
    const firsts = this.firstAddedEdges(name, given);
    const filled = ([row, cells]: [number, GivenNode]): [number, GivenNode] => {
      if (row < count || givenTime(cellOf(cells, column)) !== undefined) return [row, cells];
      const time = (Object.keys(cells.values).length === 0 ? firsts.get(row) : undefined) ?? this.lastTime;
      return [row, { ...cells, values: { ...cells.values, [column]: time } }];
    };
    return new Map(Array.from(rows, filled));
  }

  /** By node of a type: the earliest time among its added edges. */
  private firstAddedEdges(type: string, given: Map<string, Map<number, GivenNode>>): Map<number, number> {
    const firsts = new Map<number, number>();
    for (const relation of this.history.relations) {
      const key = relationKey(relation);
      const column: string | undefined = this.history.times[key];
      for (const [row, cells] of given.get(key) ?? NONE) {
        const time = column === undefined ? undefined : givenTime(cellOf(cells, column));
        if (time === undefined) continue;
        const note = (node: number): unknown => firsts.set(node, Math.min(time, firsts.get(node) ?? time));
        if (relation.src === type) note(this.edgeRows(key).sourceOf(row));
        if (relation.dst === type) note(this.edgeRows(key).destinationOf(row));
      }
    }
    return firsts;
  }

  private openTable(stored: NodeSet, encoder?: Encoder): void {
    const { times, dates, summaries } = this.history;
    const { name } = stored;
    const timed = new Set([times[name] ?? NONE, ...(dates[name] ?? NONE).map(({ column }) => column)].flat());
    const summed = this.history.summed[name] ?? summaries?.find(({ table }) => table === name)?.summed ?? NONE;
    const measured = [
      ...Array.from(timed, (column) => ({ column, isTime: column === times[name] || !isNumberColumn(stored, column) })),
      ...summed.map(({ column }) => ({ column, isTime: false })),
    ];
    const table = new InputTable(stored, encoder, measured, this.source.scratchFolder);
    this.tables.set(name, table);
    if (times[name] !== undefined) this.timeReaders.set(name, table.measure(times[name]));
  }

  /** `parents` keeps each reference's, by its place, for other summaries. */
  private indexSummary(summary: Summary, task: TaskRequest, parents: Map<number, Int32Array>): SummaryIndex {
    const { data } = this.source;
    const links = summary.path.map((key) => {
      const place = this.places[this.history.relations.findIndex((relation) => relationKey(relation) === key)];
      const relation = data.relations[place];
      const known = parents.get(place) ?? parentsOf(data, relation);
      parents.set(place, known);
      return { place, stored: wholeGraph(data).relations[place], parents: known, timeOf: this.timeOf(relation.src) };
    });
    const table = this.table(summary.table);
    return new SummaryIndex(summary, {
      table,
      links,
      count: nodeSet(data, summary.type).count,
      keyOf: (row) => this.nodeKey(summary.table, row),
      strict: this.layout.ends.length > 1,
      forecast: summary.forecast ? forecastValues(data, task, table, summary) : undefined,
    });
  }

  private marked(keys: Float64Array): Uint8Array {
    const { examples = "", ends } = this.layout;
    const edges = this.edgeRows(examples);
    return new Uint8Array(edges.count).map((_, row) => {
      const key = keyOfEdge(edges, this.keys[ends[0]], this.keys[ends[1]], row);
      return Number(keys[firstLater(keys, key, 0, keys.length) - 1] === key);
    });
  }

  /** An edge may be read once it and its source exist. An example of two nodes reads only strictly earlier edges. */
  private entriesOf(channel: Channel, from: number, to: number): TimedEntries {
    const { table, src, dst, forward, backward } = channel;
    const edges = this.edgeRows(table);
    const edgeTime = this.timeOf(table);
    const sourceTime = this.timeOf(src);
    const withheld = this.withheld[this.places[channel.stored]];
    const strict = this.layout.ends.length > 1;
    const entries = newEntries((to - from) * (Number(forward) + Number(backward)));
    let at = 0;
    const put = (row: number, source: number, destination: number, side: number): void => {
      const made = edgeTime(row);
      // In linked tables the events are rows, and not edges.
      const happened = channel.summarised ? sourceTime(source) : made;
      const time = Math.max(strict ? justAfter(happened) : happened, sourceTime(source));
      entries.destinations[at] = destination;
      entries.sources[at] = source;
      entries.rows[at] = row;
      entries.times[at] = Number.isNaN(time) ? Infinity : time;
      const copy = made === -Infinity ? edges.copyOf(row) : 0;
      entries.ties[at++] = hash(hash(this.nodeKey(src, source), this.nodeKey(dst, destination)), 2 * copy + side);
    };
    for (let row = from; row < to; row++) {
      if (withheld?.[row]) continue;
      const source = edges.sourceOf(row);
      const destination = edges.destinationOf(row);
      if (forward) put(row, source, destination, 0);
      if (backward && !(forward && source === destination)) put(row, destination, source, 1);
    }
    entries.times.fill(Infinity, at);
    return entries;
  }

  /** A target may be read strictly after its time. */
  private indexTargets(nodes: NodeSet, { task, split }: SubgraphDescription["spec"]): Timeline {
    const table = exampleTable(nodes, task.target);
    const column = table.nodes ? timeColumnOf(table, split) : this.history.times[nodes.name];
    const entries = newEntries(column === undefined ? 0 : table.count);
    if (column !== undefined) {
      entries.rows.set(rowsUpTo(table.count));
      entries.destinations.set(table.nodes ? viewArray(table.nodes, Int32Array) : entries.rows);
      entries.times.set(timesOf(table, column).map((time) => (Number.isNaN(time) ? Infinity : justAfter(time))));
    }
    const targets = new KnownTargets(table, this.history.targets);
    this.targets = targets;
    return new Timeline(nodes.count, entries, this.layout.nodeTarget, (row, into) => targets.add(row, into, 0));
  }
}
