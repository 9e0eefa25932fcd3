// A batch as JSON, in the user's ids: its items, then {blocks: [{edges: [[src, dst, [srcType, name, dstType], weight], …]}]}.
import type { HostBlock } from "../graph/block.js";
import { type Reference, rowAt } from "../tasks/batch-check.js";
import type { Links } from "../tasks/task.js";

function* edgesOf({ nodes, relations }: HostBlock, idOf: Reference["idOf"]): Generator<string> {
  let comma = "";
  for (const { src, name, dst, offsets, sources, weights } of relations) {
    for (let i = 0; i < offsets.length - 1; i++) {
      const to = idOf(dst, rowAt(nodes[dst], i));
      for (let e = offsets[i]; e < offsets[i + 1]; e++) {
        yield comma +
          JSON.stringify([idOf(src, rowAt(nodes[src], sources[e])), to, [src, name, dst], weights?.[e] ?? 1]);
        comma = ",";
      }
    }
  }
}

function* listJson(nodes: Int32Array, itemOf: (node: number, i: number) => unknown): Generator<string> {
  yield "[";
  for (const [i, node] of nodes.entries()) yield (i > 0 ? "," : "") + JSON.stringify(itemOf(node, i));
  yield "]";
}

export function* seedFields(items: Int32Array, nodeType: string, idOf: Reference["idOf"]): Generator<string> {
  yield '"seeds":';
  yield* listJson(items, (row) => idOf(nodeType, row));
}

/** Positives and negatives are [src, dst]. Shared negatives, where there are any, are destinations alone. */
export function* linkFields(links: Links, [src, , dst]: string[], idOf: Reference["idOf"]): Generator<string> {
  const { sources, destinations, negatives, shared } = links;
  const each = negatives.length / sources.length;
  yield '"positives":';
  yield* listJson(destinations, (v, i) => [idOf(src, sources[i]), idOf(dst, v)]);
  yield ',"negatives":';
  yield* listJson(negatives, (v, i) => [idOf(src, sources[Math.floor(i / each)]), idOf(dst, v)]);
  if (shared.length === 0) return;
  yield ',"sharedNegatives":';
  yield* listJson(shared, (v) => idOf(dst, v));
}

/** In pieces, since a large batch would not fit one string. */
export function* batchJson(fields: Iterable<string>, blocks: HostBlock[], idOf: Reference["idOf"]): Generator<string> {
  yield "{";
  yield* fields;
  yield ',"blocks":[';
  for (const [layer, block] of blocks.entries()) {
    yield `${layer > 0 ? "," : ""}{"edges":[`;
    yield* edgesOf(block, idOf);
    yield "]}";
  }
  yield "]}";
}
