// The baseline: every source is offered the destinations with the most training links.
import type { Partners } from "../../graph/pairs.js";
import type { Scorer } from "./top-k.js";

export function countLinks({ partners }: Partners, items: number): Int32Array {
  const links = new Int32Array(items);
  for (let e = 0; e < partners.length; e++) links[partners[e]]++;
  return links;
}

export function popularScorer(links: Int32Array): Scorer {
  const items = links.length;
  return {
    items,
    scores({ length }) {
      const scores = new Float32Array(items * length);
      for (let row = 0; row < items; row++)
        if (links[row] > 0) scores.fill(links[row], row * length, (row + 1) * length);
      return scores;
    },
  };
}
