// The samplers' statistics and weights against DGL's.

import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { type Block, edgeCount, nodeCount } from "../../../src/engine/graph/block.js";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { assignAll, Params } from "../../../src/engine/ops/params.js";
import { shuffled } from "../../../src/engine/random.js";
import { Importance } from "../../../src/engine/samplers/importance.js";
import { inEdges } from "../../../src/engine/samplers/in-edges.js";
import type { SamplerKind } from "../../../src/engine/samplers/kind.js";
import { createSampler } from "../../../src/engine/samplers/sampler.js";
import { Sieve } from "../../../src/engine/samplers/sieve.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { range } from "../draws.js";
import { batchesOf, dataOf, graphOf, specFor } from "./graphs.js";

type Spread<T> = { mean: T; sd: T };
type Recorded = { shape: number[]; data: number[] };
type RecordedBlock = { src_nodes: number[]; num_dst: number; src: number[]; dst: number[]; edge_weights: Recorded };
interface Sizes extends Record<"nodes" | "edges", Spread<number[]>> {
  sampler: SamplerKind;
  replace?: boolean;
  importance_sampling?: number;
  layer_dependency?: boolean;
}
interface Overlap extends Record<`lag_${number}` | "input_nodes", Spread<number>> {
  batch_dependency: number;
  seeds: "fixed" | "fresh";
}

const [stored, samplers, ladies, sage] = ["sampler_graph", "samplers", "samplers_ladies", "sage_weighted"].map((name) =>
  JSON.parse(fs.readFileSync(new URL(`../../golden/${name}.json`, import.meta.url), "utf8")),
);
const SIZE: number = stored.num_nodes;
const graph = graphOf(
  Array.from(range(SIZE), (v) => stored.indices.slice(stored.indptr[v], stored.indptr[v + 1])),
  SIZE,
);
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const sizes: Sizes[] = [...samplers.cases, ...ladies.cases];
it.each(sizes.filter(({ replace }) => !replace))(
  "draws as many nodes and edges: $sampler, importance $importance_sampling, layer dependency $layer_dependency",
  ({ sampler: kind, importance_sampling: importanceSampling, layer_dependency: layerDependency, ...expected }) => {
    const reach = kind.includes("ladies") ? { budgets: ladies.nodes_per_layer } : { fanouts: samplers.fanouts };
    const sample = batchesOf(dataOf(graph), { kind, ...reach, importanceSampling, layerDependency }, stored.seeds);
    const draws = Array.from(range(100), sample);
    const counts = { nodes: (block: Block) => nodeCount(block, "sources"), edges: edgeCount };
    for (const what of ["nodes", "edges"] as const) {
      expected[what].mean.forEach((value, i) => {
        const allowed = 4 * expected[what].sd[i] * Math.sqrt(1 / draws.length + 1 / samplers.draws);
        expectWithin([mean(draws.map((blocks) => counts[what](blocks[i])))], [value], allowed, `${what} ${i}`);
      });
    }
  },
);

it.each<Overlap>(samplers.overlap)("overlaps as much: batch dependency $batch_dependency, $seeds seeds", (expected) => {
  const spec = specFor({ fanouts: samplers.fanouts, batchDependency: expected.batch_dependency });
  const sample = createSampler(graph, spec, 1);
  const seeds = (i: number) =>
    expected.seeds === "fixed" ? Int32Array.from(stored.seeds) : shuffled(range(SIZE), i).slice(0, 32);
  const inputs = (i: number) => sample({ a: seeds(i) }, i)[0].nodes.a.ids ?? new Int32Array();
  // Far apart, so that the draws are independent at any batch dependency.
  const starts = Array.from(range(80), (i) => i * 601);
  const earlier = starts.map((start) => new Set(inputs(start)));
  const { input_nodes: count } = expected;
  expectWithin([mean(earlier.map(({ size }) => size))], [count.mean], count.sd, "input nodes");
  for (const lag of [1, 8, 64]) {
    const shares = starts.map((start, i) => {
      const later = inputs(start + lag);
      return later.filter((node) => earlier[i].has(node)).length / later.length;
    });
    expectWithin([mean(shares)], [expected[`lag_${lag}`].mean], expected[`lag_${lag}`].sd, `lag ${lag}`);
  }
});

function blockOf({ src_nodes: ids, num_dst: destinations, src, dst, edge_weights }: RecordedBlock): Block {
  const order = [...src.keys()].sort((a, b) => dst[a] - dst[b] || ids[src[a]] - ids[src[b]]);
  const edges = {
    offsets: range(destinations + 1).map((v) => dst.filter((end) => end < v).length),
    sources: Int32Array.from(order, (e) => src[e]),
    weights: Float32Array.from(order, (e) => edge_weights.data[e]),
  };
  return {
    nodes: { a: { ids: Int32Array.from(ids), sources: ids.length, destinations } },
    relations: [{ src: "a", name: "aa", dst: "a", ...edges }],
  };
}

it.each<RecordedBlock>(sage.blocks)("gives LABOR-1's edges the same weights, for $num_dst destinations", (recorded) => {
  const { src, dst, num_nodes: size }: { src: number[]; dst: number[]; num_nodes: number } = sage.graph;
  const rows = Array.from(range(size), (v) => src.filter((_, e) => dst[e] === v).sort((a, b) => a - b));
  const edges = inEdges(
    graphOf(rows, size).relations[0],
    Int32Array.from(recorded.src_nodes.slice(0, recorded.num_dst)),
  );
  const odds = new Importance(size).fit(edges, 3, 1);
  const [{ offsets, sources, weights }] = blockOf(recorded).relations;
  for (let v = 0; v < recorded.num_dst; v++) {
    // Variates that draw what DGL drew for this destination.
    const words = new Int32Array(size).fill(-1);
    for (const source of sources.subarray(offsets[v], offsets[v + 1])) words[recorded.src_nodes[source]] = 0;
    const drawn = new Sieve(graphOf(rows, size).relations[0]).byOdds(edges, { key: 0, words }, odds);
    const own = drawn.weights?.subarray(drawn.offsets[v], drawn.offsets[v + 1]);
    expectWithin(own, weights?.subarray(offsets[v], offsets[v + 1]) ?? [], 1e-3, `destination ${v}`);
  }
});

onEveryBackend(() => {
  it(
    "repeats GraphSAGE's loss and gradients on weighted blocks",
    tidily(() => {
      const blocks: Block[] = sage.blocks.map(blockOf);
      const params = new Params(0);
      const shape = { inputs: { a: 5 }, relations: blocks[0].relations, outputs: 3 };
      const model = createModel({ kind: "sage", layers: 3, hidden: 8, dropout: 0.5 }, shape, params);
      const weights = Object.entries<Recorded>(sage.weights);
      assignAll(
        params.variables,
        Object.fromEntries(
          weights.map(([name, { shape, data }]) => [name, { shape, values: Float32Array.from(data) }]),
        ),
      );
      const x = tf.tensor(sage.x.data, sage.x.shape);
      const { summary, gradients } = backpropagate(
        [x, ...params.variables.values()],
        { kind: "cross-entropy", classes: Int32Array.from(sage.labels), share: 1 / sage.labels.length },
        () => forward(model, blocks, { a: x }).outputs.a,
      );
      expect(summary()[0]).toBeCloseTo(sage.loss, 4);
      const expected = { ...sage.input_gradients, ...sage.gradients };
      for (const [i, name] of ["x", ...params.variables.keys()].entries())
        expectWithin(gradients[i], expected[name].data, 1e-5, name);
      params.dispose();
    }),
  );
});
