import { edgeTotal, nodeTotal } from "../../spec/sums.js";
import type { WholeKind } from "./kind.js";
import type { BlockSize } from "./sizes.js";

export const full: WholeKind = {
  summary: "No sampling: every step computes the whole graph",
  blocks: "whole",
  options: {},
  defaults: ({ batchSize }, { trainCount }) => ({ batchSize: batchSize ?? trainCount }),
  refuses: { ranks: "computes the whole graph in every step, which each rank would only repeat" },
  blockSizes(_spec, report, layers) {
    const nodes = nodeTotal(report);
    return Array<BlockSize>(layers).fill({ sources: nodes, destinations: nodes, edges: edgeTotal(report) });
  },
};
