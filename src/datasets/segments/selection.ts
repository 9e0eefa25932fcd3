// The rows of a base that an addition's import is to see: those that it names, and a few that show what the columns hold.
import { meansMissing } from "../../spec/cells.js";
import type { ColumnReport, DatasetReport } from "../../spec/report.js";
import { firstPlace, openElements, readPieces } from "../store/array-files.js";
import type { Manifest, StoredCategory, StoredColumns, StoredNodes, StoredRelation } from "../store/manifest.js";
import { cellReader } from "../store/number-rows.js";
import { type NodeIds, readStrings } from "../store/open.js";
import { pickedIds } from "./ids.js";

/** Some checks of a table read only its first 30 rows. */
const HEAD_ROWS = 32;
/** How many of a category's values are shown, as far as they are found within so many rows. */
const SHOWN = { label: { values: 32, rows: Infinity }, other: { values: 4, rows: 4096 } };
const MOST_CLASSES = 1000;

export interface PickedEdge {
  place: number;
  source: number;
  destination: number;
}

/** Each list rises, and they are in the manifest's order. */
export interface Picked {
  nodes: number[][];
  labels: number[][];
  edges: PickedEdge[][];
}

const rising = (rows: Iterable<number>): number[] => [...Int32Array.from(new Set(rows)).sort()];

/** The first row of each of some values, and of any class that could be taken for a blank. */
function rowsShowing({ codes, values }: StoredCategory, report: ColumnReport | undefined, isLabel: boolean): number[] {
  const distinct = values.offsets.length - 1;
  const shown = isLabel && !report?.numbers ? SHOWN.label : SHOWN.other;
  const wanted = Math.min(distinct, shown.values);
  const classes = isLabel && distinct <= MOST_CLASSES ? readStrings(values) : [];
  const doubtful = new Set([...classes.keys()].filter((code) => meansMissing(classes[code])));
  const rows = new Map<number, number>();
  let row = 0;
  for (const piece of distinct > 0 ? readPieces<Int32Array>(codes, Int32Array) : []) {
    for (let i = 0; i < piece.length; i++, row++) {
      if (piece[i] < 0) continue;
      if (!rows.has(piece[i]) && (doubtful.delete(piece[i]) || rows.size < wanted)) rows.set(piece[i], row);
      if (doubtful.size === 0 && (rows.size >= wanted || row >= shown.rows)) return [...rows.values()];
    }
  }
  return [...rows.values()];
}

function showingRows(table: StoredColumns & { count: number }, columns: ColumnReport[] = [], label?: string): number[] {
  const reports = new Map(columns.map((column) => [column.name, column]));
  return [
    ...Array.from({ length: Math.min(table.count, HEAD_ROWS) }, (_, row) => row),
    ...table.categories.flatMap((category) =>
      rowsShowing(category, reports.get(category.name), category.name === label),
    ),
  ];
}

/** Nodes that edges created have a time. Where that is a number, it becomes their cell too with the next addition. */
function lastUndatedRows({ numbers, time, count }: StoredNodes): number[] {
  const block = numbers.find(({ columns }) => columns.some(({ name }) => name === time));
  if (!block) return [];
  const before = block.columns.slice(
    0,
    block.columns.findIndex(({ name }) => name === time),
  );
  const place = before.reduce((sum, { width }) => sum + width, 0);
  const read = cellReader(block);
  const rows: number[] = [];
  for (let row = count - 1; row >= 0 && Number.isNaN(read(row, place)); row--) rows.push(row);
  return rows;
}

export class Selection {
  private readonly nodes = new Map<string, Set<number>>();
  private readonly tables = new Map<string, NodeIds>();
  /** By relation and then by destination, the sources. */
  private readonly pairs = new Map<StoredRelation, Map<number, Set<number>>>();
  private readonly labels: number[][];
  /** By name, which no other relation has. */
  private readonly addedReverses: Map<string | undefined, StoredRelation>;

  constructor(
    readonly base: Manifest,
    readonly report: DatasetReport,
  ) {
    this.addedReverses = new Map(
      base.relations.filter((_, r) => report.relations[r].added).map((relation) => [relation.name, relation]),
    );
    this.labels = base.nodeTypes.map((nodes, t) => {
      const { columns, label, labels } = report.nodeTypes[t];
      this.nodes.set(nodes.name, new Set([...showingRows(nodes, columns, label), ...lastUndatedRows(nodes)]));
      if (!nodes.labels) return [];
      const rows = rising(showingRows(nodes.labels, labels?.columns, labels?.label));
      const owners = openElements(nodes.labels.nodes);
      for (const row of rows) this.addNode(nodes.name, owners.at(row));
      return rows;
    });
    for (const [r, relation] of base.relations.entries()) {
      const { added, columns } = report.relations[r];
      if (added || columns.length === 0) continue;
      const offsets = openElements(relation.offsets);
      const sources = openElements(relation.sources);
      for (const edge of showingRows(relation, columns)) {
        this.addPair(relation, sources.at(edge), firstPlace(0, offsets.length, (v) => offsets.at(v) > edge) - 1);
      }
    }
  }

  ids(type: string): NodeIds {
    const ids =
      this.tables.get(type) ?? pickedIds(this.base.nodeTypes.find(({ name }) => name === type) as StoredNodes);
    this.tables.set(type, ids);
    return ids;
  }

  rowsOf(type: string): ReadonlySet<number> {
    return this.nodes.get(type) ?? new Set();
  }

  /** A row of -1, which an unknown id has, is passed over. */
  addNode(type: string, row: number): void {
    if (row >= 0) this.nodes.get(type)?.add(row);
  }

  /** All the edges between two nodes. Those that point the other way come too, unless they are references. */
  addPair(relation: StoredRelation, source: number, destination: number): void {
    const { src, dst, reverse, reference } = relation;
    this.addNode(src, source);
    this.addNode(dst, destination);
    if (source < 0 || destination < 0) return;
    const back = this.addedReverses.get(reverse);
    const add = (to: StoredRelation, u: number, v: number): void => {
      const lists = this.pairs.get(to) ?? new Map<number, Set<number>>();
      this.pairs.set(to, lists.set(v, (lists.get(v) ?? new Set<number>()).add(u)));
    };
    const ways =
      src === dst && !reference
        ? [
            [source, destination],
            [destination, source],
          ]
        : [[source, destination]];
    for (const [u, v] of ways) {
      add(relation, u, v);
      if (back) add(back, v, u);
    }
  }

  finish(): Picked {
    return {
      nodes: this.base.nodeTypes.map(({ name }) => rising(this.rowsOf(name))),
      labels: this.labels,
      edges: this.base.relations.map((relation) => this.edgesOf(relation)),
    };
  }

  private edgesOf(relation: StoredRelation): PickedEdge[] {
    const lists = this.pairs.get(relation);
    if (!lists) return [];
    const offsets = openElements(relation.offsets);
    const sources = openElements(relation.sources);
    const edges: PickedEdge[] = [];
    for (const [destination, wanted] of lists) {
      const start = offsets.at(destination);
      const end = offsets.at(destination + 1);
      for (const source of wanted) {
        let place = firstPlace(start, end, (edge) => sources.at(edge) >= source);
        for (; place < end && sources.at(place) === source; place++) edges.push({ place, source, destination });
      }
    }
    return edges.sort((a, b) => a.place - b.place);
  }
}
