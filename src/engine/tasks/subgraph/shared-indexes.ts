// What the models that are built on one job's examples share: their fitted inputs, and the graph's index by time.

import { isDeepStrictEqual } from "node:util";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { packSubgraphModel, type SubgraphDescription } from "../../network/subgraph/description.js";
import { IndexedGraph } from "../../network/subgraph/graph.js";
import { layoutOf } from "../../network/subgraph/layout.js";
import type { GraphSource } from "../../network/subgraph/source.js";

export class SharedIndexes {
  private readonly descriptions = new Map<string, SubgraphDescription>();
  /** Only the last, since one may be large. */
  private index?: { key: unknown; graph: IndexedGraph };

  constructor(readonly source: GraphSource) {}

  /** The caller's own copy. `fit` is called once for all specs that read the same inputs. */
  described(spec: TrainSpec, fit: () => SubgraphDescription): SubgraphDescription {
    const { task, split, features, model } = spec;
    const key = JSON.stringify([task, split, features, model.kind, model.layers, model.direction]);
    const fitted = this.descriptions.get(key) ?? fit();
    this.descriptions.set(key, fitted);
    return { ...fitted, spec, history: { ...fitted.history } };
  }

  /** It has no scales, which differ from model to model. */
  indexed(description: SubgraphDescription): IndexedGraph {
    const { task, split } = description.spec;
    const unscaled = { ...description, history: { ...description.history, scales: {} } };
    // As a file, a description is the same whether it was just fitted or read from a trained model.
    const file = packSubgraphModel({ ...unscaled, head: undefined, spec: { task, split } as TrainSpec }, {});
    const key = [file, JSON.stringify(layoutOf(description))];
    if (!isDeepStrictEqual(this.index?.key, key)) this.index = undefined;
    this.index ??= { key, graph: new IndexedGraph(this.source, unscaled) };
    return this.index.graph;
  }
}
