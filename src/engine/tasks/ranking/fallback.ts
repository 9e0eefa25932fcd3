// The list of a node that the dataset lacks: the partners with the most links.

import type { Prediction } from "../../../spec/prediction.js";
import type { IdTable } from "../dataset.js";
import type { ListRules } from "./lists.js";
import { kthLargest } from "./selection.js";

function onlyAllowed(links: Float32Array, allowed: Uint8Array): Float32Array {
  const offered = links.slice();
  // −∞ or 0, without a branch.
  const penalties = Float32Array.of(-Infinity, 0);
  for (let node = 0; node < offered.length; node++) offered[node] += penalties[+(allowed[node] !== 0)];
  return offered;
}

/** `links` are by node, with −∞ for one that does not exist yet. Of equals, the lower row is first. */
export function popularList(links: Float32Array, { k, allowed }: ListRules, ids: IdTable): Prediction {
  const offered = allowed ? onlyAllowed(links, allowed) : links;
  const least = kthLargest(offered, k);
  const better: number[] = [];
  const tied: number[] = [];
  for (let node = 0; node < offered.length; node++) {
    if (offered[node] > least) better.push(node);
    else if (offered[node] === least && tied.length < k && least > -Infinity) tied.push(node);
  }
  const best = [...better.sort((a, b) => links[b] - links[a] || a - b), ...tied].slice(0, k);
  return { top: best.map((node) => ({ id: ids.idOf(node), score: links[node] })), fallback: true };
}
