import { keyOf, shuffled } from "../random.js";
import type { BatchRequest } from "./task.js";

/** Gives a batch's items, from an order that is shuffled once an epoch. */
export function epochOrder(items: Int32Array, seed: number): (request: BatchRequest) => Int32Array {
  let order = { epoch: 0, items };
  return ({ epoch, from, to }) => {
    if (order.epoch !== epoch) order = { epoch, items: shuffled(items, keyOf(seed, "order", epoch)) };
    return order.items.slice(from, to);
  };
}
