// Why a node of a graph without times got its answer.

import type { Causes } from "../../../spec/explanation.js";
import type { KeptLayers } from "../../network/kept-layers.js";
import { SpreadWithout } from "../../network/occlusion/spread-without.js";
import type { StoredNetwork } from "../../network/stored-network.js";
import type { Head } from "../../targets/head.js";
import { type FoundCauses, GraphExplainer } from "../causes/explainer.js";
import { explainedQuantity } from "../explanation.js";
import type { AskedGraph } from "../predictor.js";
import type { ServedTargets } from "./served-targets.js";

/** `output` is the place of the explained class, label or target. */
export type NodeCauses = (row: number, output: number, graph: AskedGraph, top: number, only?: Causes) => FoundCauses;

/** `layers` are those of the pass that reads no target. */
export function nodeCauses(
  network: StoredNetwork,
  head: Head,
  layers: KeptLayers,
  targets?: ServedTargets,
): NodeCauses {
  const { nodeType } = network.description.spec.task;
  const explainer = new GraphExplainer(network);
  return (row, output, graph, top, only) => {
    const { growth } = graph;
    const placeOf = targets?.placeOf(graph.ids(nodeType)) ?? (() => -1);
    // A training node is answered without any target.
    const known = placeOf(row) < 0 ? targets : undefined;
    return explainer.explain({
      graph,
      seeds: [{ type: nodeType, row }],
      top,
      only,
      grown: () => known?.grown(placeOf, growth) ?? layers.grown(growth),
      quantity(connections, grown) {
        const kept = known?.hopsBehind(row, placeOf, growth);
        const spread = kept && new SpreadWithout(kept, row, placeOf, connections.relations, grown.growth.counts);
        return {
          hops: kept?.spreading.hops,
          of: (outcomes) =>
            outcomes.map(({ outputs: [outputs], removed }) => {
              const offsets = spread?.offsets(connections.cuts(removed));
              return explainedQuantity(head, offsets ? outputs.map((value, c) => value + offsets[c]) : outputs, output);
            }),
        };
      },
    });
  };
}
