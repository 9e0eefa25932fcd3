// A base's table of ids, read and extended in the few places that an addition touches. string-table.ts has its layout.
import { type Elements, openArray, openElements } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredIds, StoredNodes } from "../store/manifest.js";
import { type NodeIds, openIds, stringReader } from "../store/open.js";
import { isPlainId } from "../store/plain-ids.js";
import { hashBytes, StringTable } from "../store/string-table.js";
import { ArrayEditor } from "./array-editor.js";

/** The first slot from that of `hash` on at which `stops` holds. */
function probe({ length }: Elements, hash: number, stops: (slot: number) => boolean): number {
  let slot = (hash << 1) & (length - 1);
  while (!stops(slot)) slot = (slot + 2) & (length - 1);
  return slot;
}

/** As `openIds`, without putting together a table that has segments. */
export function pickedIds(nodes: StoredNodes): NodeIds {
  if (!nodes.ids) return openIds(nodes);
  const idOf = stringReader(nodes.ids);
  const slots = openElements(nodes.ids.slots);
  function rowOf(id: string): number {
    const bytes = Buffer.from(id);
    const hash = hashBytes(bytes, 0, bytes.length);
    const holdsId = (slot: number): boolean => slots.at(slot) === hash && idOf(slots.at(slot + 1) - 1) === id;
    return slots.at(probe(slots, hash, (slot) => slots.at(slot + 1) === 0 || holdsId(slot)) + 1) - 1;
  }
  return { idOf, rowOf };
}

/** Visits the ids that may have a plainer spelling. Unless all are known to be plain, that takes a pass over them. */
export function eachOddId({ ids, count }: StoredNodes, visit: (id: string, row: number) => void): void {
  if (!ids || ids.plain) return;
  const view = openArray<Uint8Array>(ids.bytes, Uint8Array);
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.length);
  const offsets = openArray<Float64Array>(ids.offsets, Float64Array);
  for (let row = 0; row < count; row++) {
    if (!isPlainId(bytes, offsets[row], offsets[row + 1]))
      visit(bytes.toString("utf8", offsets[row], offsets[row + 1]), row);
  }
}

function rehash(draft: Draft, ids: Omit<StoredIds, "slots">): StoredIds["slots"] {
  const bytes = openArray<Uint8Array>(ids.bytes, Uint8Array);
  const offsets = openArray<Float64Array>(ids.offsets, Float64Array);
  const table = new StringTable();
  for (let row = 0; row + 1 < offsets.length; row++) table.intern(bytes, offsets[row], offsets[row + 1]);
  return draft.write<Int32Array>("id-slots", Int32Array, table.arrays().slots);
}

/** The hash table is written anew only when it doubles. */
export function appendIds(draft: Draft, ids: StoredIds, added: string[], scratch: string): StoredIds {
  const bytes = new ArrayEditor(ids.bytes, scratch);
  const offsets = new ArrayEditor(ids.offsets, scratch);
  const slots = new ArrayEditor(ids.slots, scratch);
  const count = ids.offsets.length - 1;
  const doubles = 4 * (count + added.length) > ids.slots.length;
  const taken = new Map<number, number[]>();
  let { plain } = ids;
  let end = ids.bytes.length;
  for (const [i, id] of added.entries()) {
    const spelled = Buffer.from(id);
    plain &&= isPlainId(spelled, 0, spelled.length);
    end += spelled.length;
    bytes.splice(ids.bytes.length, 0, spelled);
    offsets.splice(count + 1, 0, [end]);
    if (doubles) continue;
    const hash = hashBytes(spelled, 0, spelled.length);
    const free = probe(slots.base, hash, (slot) => slots.base.at(slot + 1) === 0 && !taken.has(slot));
    taken.set(free, [hash, count + i + 1]);
  }
  for (const [slot, entry] of [...taken].sort(([a], [b]) => a - b)) slots.splice(slot, entry.length, entry);
  const strings = { bytes: bytes.finish(), offsets: offsets.finish() };
  return { ...strings, slots: doubles ? rehash(draft, strings) : slots.finish(), plain };
}
