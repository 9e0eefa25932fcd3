// Finds each relation's reverse by content, and makes those that are missing.
import { gatherColumns } from "../columns/gather.js";
import { openArray, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredRelation } from "../store/manifest.js";
import { buildCsc } from "./csc.js";
import { type ImportedRelation, storeRelation } from "./relation.js";

/**
 * Whether `back` holds the same set of pairs as `forth`, turned round. Walking `forth` by destination meets each of
 * `back`'s lists in rising order, so a cursor for each list is enough, and the first stray pair ends the walk.
 */
function isReverse(forth: StoredRelation, back: StoredRelation): boolean {
  if (forth.src !== back.dst || forth.dst !== back.src) return false;
  const offsets = openArray<Float64Array>(forth.offsets, Float64Array);
  const backOffsets = openArray<Float64Array>(back.offsets, Float64Array);
  const backSources = openArray<Int32Array>(back.sources, Int32Array);
  const cursors = new Int32Array(backOffsets);
  let edge = 0;
  let v = 0;
  let previous = -1;
  let matched = 0;
  for (const piece of readPieces<Int32Array>(forth.sources, Int32Array)) {
    for (let i = 0; i < piece.length; i++, edge++) {
      for (; edge === offsets[v + 1]; v++) previous = -1;
      const u = piece[i];
      if (u === previous) continue;
      previous = u;
      let at = cursors[u];
      while (at < backOffsets[u + 1] && backSources[at] === v) at++;
      if (at === cursors[u]) return false;
      matched += at - cursors[u];
      cursors[u] = at;
    }
  }
  return matched === back.count;
}

function mix(first: number, second: number): number {
  const hash = Math.imul(Math.imul(first + 1, 0x9e3779b1) ^ second, 0x85ebca6b);
  return Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35) >>> 0;
}

/** Hashes of a relation's set of pairs, as it is and turned round. A relation's `turned` is its reverse's `straight`. */
function fingerprints({ src, dst, offsets: stored, sources }: StoredRelation): { straight: string; turned: string } {
  const offsets = openArray<Float64Array>(stored, Float64Array);
  let straight = 0;
  let turned = 0;
  let edge = 0;
  let v = 0;
  let previous = -1;
  for (const piece of readPieces<Int32Array>(sources, Int32Array)) {
    for (let i = 0; i < piece.length; i++, edge++) {
      for (; edge === offsets[v + 1]; v++) previous = -1;
      if (piece[i] === previous) continue;
      previous = piece[i];
      straight = (straight + mix(previous, v)) | 0;
      turned = (turned + mix(v, previous)) | 0;
    }
  }
  return { straight: `${src}.${dst}.${straight}`, turned: `${dst}.${src}.${turned}` };
}

/** Sets `reverse` on symmetric relations, and on pairs that mirror each other. A relation joins at most one pair. */
export function recogniseReverses(relations: StoredRelation[]): void {
  for (const relation of relations) {
    if (relation.reverse === undefined && isReverse(relation, relation)) relation.reverse = relation.name;
  }
  const single = relations.filter(({ reverse }) => reverse === undefined);
  if (single.length < 2) return;
  // By fingerprint, so that a relation is compared with the few that may be its reverse, and not with every other.
  const waiting = new Map<string, StoredRelation[]>();
  for (const back of single) {
    const { straight, turned } = fingerprints(back);
    const forth = waiting.get(turned)?.find((other) => other.reverse === undefined && isReverse(other, back));
    if (forth) {
      forth.reverse = back.name;
      back.reverse = forth.name;
    } else waiting.set(straight, [...(waiting.get(straight) ?? []), back]);
  }
}

/** Makes `rev_<name>`, with a copy of the columns, and links the two. `names` are those in use, and gain the new one. */
export function addReverse(
  draft: Draft,
  forth: ImportedRelation,
  sourceCount: number,
  names: Set<string>,
): ImportedRelation {
  const { stored, report } = forth;
  let name = `rev_${stored.name}`;
  for (let attempt = 2; names.has(name); attempt++) name = `rev_${stored.name}_${attempt}`;
  names.add(name);

  const offsets = openArray<Float64Array>(stored.offsets, Float64Array);
  const turned = draft.writer<Int32Array>("pairs", Int32Array);
  let edge = 0;
  let v = 0;
  for (const piece of readPieces<Int32Array>(stored.sources, Int32Array)) {
    for (let i = 0; i < piece.length; i++, edge++) {
      while (edge === offsets[v + 1]) v++;
      turned.push(v);
      turned.push(piece[i]);
    }
  }
  const pairs = turned.finish();
  const csc = buildCsc(draft, pairs, sourceCount, {
    mirror: false,
    merge: false,
    keepOrder: report.columns.length > 0,
  });
  draft.discard(pairs);

  const columns = csc.order ? gatherColumns(draft, stored, csc.order, true) : { numbers: [], categories: [] };
  const key = { src: stored.dst, name, dst: stored.src };
  const back = storeRelation(draft, key, csc, {
    stored: columns,
    report: report.columns,
    time: report.time,
    weight: report.weight,
  });
  stored.reverse = name;
  return {
    file: forth.file,
    stored: { ...back.stored, reverse: stored.name },
    report: { ...back.report, added: true },
  };
}
