// Puts the edges of an imported excerpt back into their relation.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { sum } from "../../spec/sums.js";
import { LISTED } from "../graph/mirrors.js";
import { firstPlace, openArray, openElements } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { asEdits, OffsetsEditor } from "./array-editor.js";
import { editScalars, type RowChange, readerOf, type TableChanges } from "./row-changes.js";
import { type Splicing, wholeRows } from "./splicing.js";

interface EdgeChange extends RowChange {
  destination: number;
}

export interface EditedEdges {
  table: TableChanges;
  /** Without its columns. */
  stored: Omit<StoredRelation, "numbers" | "categories">;
}

/** How many rows of a file a stored edge stands for. Of an undirected edge's two copies, the one that rises counts. */
function copiesOf({ listed }: StoredRelation): (edge: number, source: number, destination: number) => number {
  if (!listed) return () => 1;
  const waysAt = readerOf(listed);
  return (edge, source, destination) => (source > destination ? 0 : waysAt(edge) === LISTED.both ? 2 : 1);
}

/** Walks the excerpt's edges before and after the addition, which both rise by destination and then by source. */
function edgeChanges(splicing: Splicing, r: number, read: StoredRelation): EdgeChange[] {
  const base = splicing.base.relations[r];
  const picked = splicing.picked.edges[r];
  const offsets = openElements(base.offsets);
  const sources = openElements(base.sources);
  const readOffsets = openArray<Float64Array>(read.offsets, Float64Array);
  const readSources = openArray<Int32Array>(read.sources, Int32Array);
  const sourceRow = wholeRows(splicing, base.src);
  const destinationRow = wholeRows(splicing, base.dst);
  const oldCopies = copiesOf(base);
  const copies = copiesOf(read);
  const changes: EdgeChange[] = [];
  let next = 0;
  function takeOld(): EdgeChange {
    const { place, source, destination } = picked[next++];
    return { place, destination, goes: { copies: oldCopies(place, source, destination) } };
  }
  const placeAfter = (source: number, destination: number): number =>
    destination + 1 >= offsets.length
      ? base.count
      : firstPlace(offsets.at(destination), offsets.at(destination + 1), (edge) => sources.at(edge) > source);

  for (let row = 0, v = 0; row < readSources.length; row++) {
    while (readOffsets[v + 1] <= row) v++;
    const source = sourceRow(readSources[row]);
    const destination = destinationRow(v);
    const order = (): number =>
      next < picked.length ? picked[next].destination - destination || picked[next].source - source : 1;
    while (order() < 0) changes.push(takeOld());
    const change = order() === 0 ? takeOld() : { place: placeAfter(source, destination), destination };
    changes.push({ ...change, comes: { row, copies: copies(row, source, destination) } });
  }
  while (next < picked.length) changes.push(takeOld());
  return changes;
}

function editOffsets(offsets: ArrayFile, changes: EdgeChange[], destinations: number, scratch: string): ArrayFile {
  const editor = new OffsetsEditor(offsets, scratch);
  const known = offsets.length - 1;
  const degrees = new Int32Array(destinations - known);
  for (const { destination, goes, comes } of changes) {
    if (destination >= known) degrees[destination - known]++;
    else if (!goes || !comes) editor.grow(destination, comes ? 1 : -1);
  }
  for (const degree of degrees) editor.insertBefore(known, degree);
  return editor.finish();
}

/** The excerpt holds every row that lacks its parent. */
function editDangling(
  splicing: Splicing,
  { src, dangling: old }: StoredRelation,
  read: StoredRelation,
): StoredRelation["dangling"] {
  if (!read.dangling) return undefined;
  const { draft, scratch } = splicing;
  const { keys } = read.dangling;
  const wholeRow = wholeRows(splicing, src);
  const rows = draft.write<Int32Array>(
    "dangling-rows",
    Int32Array,
    openArray<Int32Array>(read.dangling.rows, Int32Array).map(wholeRow),
  );
  if (!old) return { rows, keys };
  return {
    rows: asEdits(old.rows, rows, scratch),
    keys: {
      bytes: asEdits(old.keys.bytes, keys.bytes, scratch),
      offsets: asEdits(old.keys.offsets, keys.offsets, scratch),
    },
  };
}

/** `destinations` is how many nodes of that type the new version has. */
export function editEdges(splicing: Splicing, r: number, read: StoredRelation, destinations: number): EditedEdges {
  const { scratch } = splicing;
  const base = splicing.base.relations[r];
  const { src, name, dst, reverse, reference } = base;
  const changes = edgeChanges(splicing, r, read);
  const gained = sum(changes.map(({ goes, comes }) => (comes?.copies ?? 0) - (goes?.copies ?? 0)));
  const table = { changes, rows: (base.rows ?? base.count) + gained, isMirrored: base.listed !== undefined, scratch };
  const sourceAt = readerOf(read.sources);
  const sourceRow = wholeRows(splicing, src);
  const sources = editScalars(base.sources, table, (edge) => sourceRow(sourceAt(edge)));
  return {
    table,
    stored: {
      src,
      name,
      dst,
      count: sources.length,
      offsets: editOffsets(base.offsets, changes, destinations, scratch),
      sources,
      listed: base.listed && read.listed && editScalars(base.listed, table, readerOf(read.listed)),
      rows: base.rows === undefined ? undefined : table.rows,
      reverse,
      reference,
      dangling: editDangling(splicing, base, read),
    },
  };
}
