// A batch as JSON, in the user's ids: its items, then {blocks: [{edges: [[src, dst, [srcType, name, dstType], weight], …]}]}.
import type { HostBlock } from "../graph/block.js";
import { type Reference, rowAt } from "../tasks/batch-check.js";

function* edgesOf({ nodes, relations }: HostBlock, idOf: Reference["idOf"]): Generator<unknown> {
  for (const { src, name, dst, offsets, sources, weights } of relations) {
    for (let i = 0; i < offsets.length - 1; i++) {
      const to = idOf(dst, rowAt(nodes[dst], i));
      for (let e = offsets[i]; e < offsets[i + 1]; e++)
        yield [idOf(src, rowAt(nodes[src], sources[e])), to, [src, name, dst], weights?.[e] ?? 1];
    }
  }
}

function* listJson(items: Iterable<unknown>): Generator<string> {
  let comma = "";
  for (const item of items) {
    yield comma + JSON.stringify(item);
    comma = ",";
  }
}

/** In pieces, since a large batch would not fit one string. `rank` is given where there are several. */
export function* batchJson(
  lists: Record<string, Iterable<unknown>>,
  blocks: HostBlock[],
  idOf: Reference["idOf"],
  rank?: number,
): Generator<string> {
  yield rank === undefined ? "{" : `{"rank":${rank},`;
  for (const [name, items] of Object.entries(lists)) {
    yield `"${name}":[`;
    yield* listJson(items);
    yield "],";
  }
  yield '"blocks":[';
  for (const [layer, block] of blocks.entries()) {
    yield `${layer > 0 ? "," : ""}{"edges":[`;
    yield* listJson(edgesOf(block, idOf));
    yield "]}";
  }
  yield "]}";
}
