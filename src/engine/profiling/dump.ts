// A batch as JSON, in the user's ids: {seeds, blocks: [{edges: [[src, dst, [srcType, name, dstType], weight], …]}]}.
import type { HostBlock } from "../graph/block.js";
import { type Reference, rowAt } from "./check.js";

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

/** In pieces, since a large batch would not fit one string. */
export function* batchJson(
  items: Int32Array,
  blocks: HostBlock[],
  nodeType: string,
  idOf: Reference["idOf"],
): Generator<string> {
  yield `{"seeds":${JSON.stringify(Array.from(items, (row) => idOf(nodeType, row)))},"blocks":[`;
  for (const [layer, block] of blocks.entries()) {
    yield `${layer > 0 ? "," : ""}{"edges":[`;
    yield* edgesOf(block, idOf);
    yield "]}";
  }
  yield "]}";
}
