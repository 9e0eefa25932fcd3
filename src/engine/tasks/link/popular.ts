// The baseline: every source is offered the destinations with the most training links.

import type { Partners } from "../../graph/pairs.js";
import { tensor } from "../../tensor/tensor.js";
import type { LinkVectors } from "../ranking/vectors.js";

export function countLinks({ partners }: Partners, items: number): Int32Array {
  const links = new Int32Array(items);
  for (let e = 0; e < partners.length; e++) links[partners[e]]++;
  return links;
}

/** Vectors of width 1, under which an item scores its number of links. */
export const popularVectors = (links: Int32Array, sources: number): LinkVectors => ({
  queries: tensor(new Float32Array(sources).fill(1), [sources, 1]),
  catalogue: tensor(Float32Array.from(links), [links.length, 1]),
});
