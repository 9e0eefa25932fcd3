// Deals a batch out among the ranks. Each rank works it out alone, so this runs in sampler threads too.
import { rowsUpTo } from "../graph/block.js";
import type { Ranks } from "./ranks.js";

/** One of the ranks that share each batch. */
export type Replica = Pick<Ranks, "rank" | "size">;

export const replicaOf = ({ rank, size }: Replica): Replica | undefined => (size > 1 ? { rank, size } : undefined);

export const pick = (values: Int32Array, places: Int32Array): Int32Array => places.map((place) => values[place]);

/** For each rank, the places of the `ids` that it owns, in rising order. */
export function placesByOwner(ids: Int32Array, owners: Int32Array, size: number): Int32Array[] {
  const counts = new Int32Array(size);
  for (let i = 0; i < ids.length; i++) counts[owners[ids[i]]]++;
  const lists = Array.from(counts, (count) => new Int32Array(count));
  counts.fill(0);
  for (let i = 0; i < ids.length; i++) {
    const owner = owners[ids[i]];
    lists[owner][counts[owner]++] = i;
  }
  return lists;
}

/**
 * The places of this rank's even share of `ids`. With `owners` they are first sorted by owner, so that most are its own.
 * The items that are left over go round the ranks with the batch's `index`.
 */
export function shareOf(ids: Int32Array, { rank, size }: Replica, index = 0, owners?: Int32Array): Int32Array {
  const order = owners
    ? Int32Array.from(placesByOwner(ids, owners, size).flatMap((list) => [...list]))
    : rowsUpTo(ids.length);
  const each = Math.floor(ids.length / size);
  const over = ids.length % size;
  const countOf = (r: number): number => each + Number((r + size - ((index * over) % size)) % size < over);
  let from = 0;
  for (let before = 0; before < rank; before++) from += countOf(before);
  return order.slice(from, from + countOf(rank));
}
