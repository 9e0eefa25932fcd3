// The device's samplers against the host's.

import fc from "fast-check";
import { expect, it } from "vitest";
import { type Block, type HostBlock, hostBlock, type NodeIds } from "../../../../src/engine/graph/block.js";
import type { Graph } from "../../../../src/engine/graph/whole.js";
import { deviceSampler } from "../../../../src/engine/samplers/cuda.js";
import type { Excluded } from "../../../../src/engine/samplers/exclusion.js";
import { createSampler } from "../../../../src/engine/samplers/sampler.js";
import { linkBatches } from "../../../../src/engine/tasks/link/batches.js";
import { backend } from "../../../../src/engine/tensor/active.js";
import { opened } from "../../../../src/engine/tensor/cuda/backend.js";
import type { Device } from "../../../../src/engine/tensor/device.js";
import type { SamplerRequest } from "../../../../src/spec/requests/sampler.js";
import { CUDA_BACKENDS, onEveryBackend } from "../../backends.js";
import { expectWithin } from "../../closeness.js";
import { Draws, range } from "../../draws.js";
import { specFor } from "../../samplers/graphs.js";
import { BUYS, batchingOf, EXCLUDES, FOLLOWS, shop } from "../../tasks/link/shop.js";

const COUNTS = { a: 300, b: 40, c: 5 };
const RELATIONS = [
  ["a", "aa", "a"],
  ["b", "ba", "a"],
  ["a", "ab", "b"],
  ["a", "ac", "c"],
];

function samplers(graph: Graph, request: SamplerRequest, seed = 1) {
  const [spec, device] = [specFor(request), backend().device as Device];
  const sample = deviceSampler(device, graph, spec, seed);
  const copied = (blocks: Block[]): HostBlock[] => {
    const copies = blocks.map(hostBlock);
    device.release(blocks);
    return copies;
  };
  const onDevice = (seeds: NodeIds, index: number, excluded?: Excluded) => copied(sample(seeds, index, excluded));
  return { onDevice, begin: sample.begin, copied, onHost: createSampler(graph, spec, seed) };
}

function weighted(graph: Graph): Graph {
  const weightsFor = (count: number) => new Draws(9).floats(count).map((value) => 0.01 + 20 * value ** 4);
  return { ...graph, relations: graph.relations.map((own) => ({ ...own, weights: weightsFor(own.sources.length) })) };
}

onEveryBackend(() => {
  it("draws exactly the host's blocks", () => {
    const request = fc.record({
      kind: fc.constantFrom("neighbor", "labor"),
      fanouts: fc.array(fc.constantFrom(-1, 0, 1, 3, 10, 40), { minLength: 1, maxLength: 3 }),
    });
    const labor = fc.record({ layerDependency: fc.boolean(), batchDependency: fc.constantFrom(0, 1) });
    const seeds = fc.uniqueArray(fc.nat(COUNTS.a - 1), { maxLength: 40 });
    const property = fc.property(request, labor, seeds, fc.nat(), (own, options, ids, seed) => {
      const plain = new Draws(seed).graph(COUNTS, RELATIONS, { degree: 25, hub: 1000 });
      const graph = own.kind === "neighbor" && seed % 2 === 0 ? weighted(plain) : plain;
      const { onDevice, onHost } = samplers(graph, { ...own, ...(own.kind === "labor" && options) }, seed);
      const wanted = { a: Int32Array.from(ids), c: Int32Array.of(4, 0) };
      for (const index of [0, 7]) expect(onDevice(wanted, index)).toEqual(onHost(wanted, index));
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it.each<SamplerRequest>([
    { kind: "labor", fanouts: [4] },
    { kind: "labor", fanouts: [-1] },
  ])("draws the host's edges and weights from a weighted graph under %j", (request) => {
    const { onDevice, onHost } = samplers(
      weighted(new Draws().graph({ a: 300 }, RELATIONS.slice(0, 1), { degree: 25, hub: 500 })),
      request,
    );
    const [got, wanted] = [onDevice, onHost].map((sample) => {
      const [{ nodes, relations }] = sample({ a: range(100) }, 3);
      const { offsets, sources, weights } = relations[0];
      const runs = Array.from(range(100), (v) => sources.subarray(offsets[v], offsets[v + 1]));
      return { runs: runs.map((run) => run.map((u) => nodes.a.ids?.[u] ?? -1).sort()), weights: weights ?? [] };
    });
    expect(got.runs).toEqual(wanted.runs);
    expectWithin(got.weights, wanted.weights, 0);
  });

  it("draws the host's batches of links, under prob or mask", () => {
    const values = { random: { zeroFraction: 0.3 } };
    const request = fc.record({
      kind: fc.constantFrom("neighbor", "labor"),
      fanouts: fc.array(fc.constantFrom(-1, 0, 2, 4), { minLength: 1, maxLength: 2 }),
    });
    const task = fc.record({ relation: fc.constantFrom(BUYS, FOLLOWS), exclude: fc.constantFrom(...EXCLUDES) });
    const bias = fc.constantFrom({}, { prob: values }, { mask: values });
    const property = fc.property(request, bias, task, fc.nat(), (sampler, option, links, seed) => {
      const [data, device] = [shop(seed), backend().device as Device];
      const batching = batchingOf(data, { ...sampler, ...option }, links);
      const [onDevice, onHost] = [linkBatches(data, batching, device), linkBatches(data, batching)];
      for (const index of [0, 1]) {
        const [got, wanted] = [onDevice, onHost].map((sample) => sample({ epoch: 1, from: 0, to: 9, index }));
        const [own, others] = [got, wanted].map(({ blocks }) => blocks.map(hostBlock));
        const unweighted = ({ nodes, relations }: HostBlock) => [
          nodes,
          relations.map(({ weights: _, ...rest }) => rest),
        ];
        const weightsOf = ({ relations }: HostBlock) => relations.flatMap(({ weights = [] }) => [...weights]);
        expect(own.map(unweighted)).toEqual(others.map(unweighted));
        expectWithin(own.flatMap(weightsOf), others.flatMap(weightsOf), 1e-5);
        expect(got.blocks[0].relations[0].sources).not.toBeInstanceOf(Int32Array);
        device.release(got.blocks);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("keeps as many edges as the host under batch dependency, and as many of them from batch to batch", () => {
    const graph = new Draws().graph({ a: 20_000 }, RELATIONS.slice(0, 1), { degree: 40 });
    const { onDevice, onHost } = samplers(graph, { kind: "labor", fanouts: [5], batchDependency: 4 });
    const [got, wanted] = [onDevice, onHost].map((sample) => {
      const blocks = Array.from(range(9), (index) => sample({ a: range(1000) }, index)[0]);
      const reached = blocks.map(({ nodes }) => new Set(nodes.a.ids?.subarray(1000)));
      const shared = (i: number, j: number) =>
        [...reached[i]].filter((u) => reached[j].has(u)).length / reached[i].size;
      return [
        ...blocks.map(({ relations }) => relations[0].sources.length / 5000),
        shared(0, 1),
        shared(3, 4),
        shared(1, 3),
        shared(0, 8),
      ];
    });
    expectWithin(got, wanted, 0.06);
  });

  it.each(["neighbor", "labor"] as const)("draws the same %s blocks when draws take turns", (kind) => {
    const graph = new Draws().graph(COUNTS, RELATIONS, { degree: 25 });
    const { begin, copied, onHost } = samplers(graph, { kind, fanouts: [3, 4] });
    const seedsOf = (index: number) => ({ a: range(10 + index) });
    const excluded = [{ sources: range(20), destinations: range(20) }];
    const turns = fc.property(fc.array(fc.nat(3), { maxLength: 30, size: "max" }), (order) => {
      const drawings = [0, 1, 2, 3].map((index) => begin(seedsOf(index), index, excluded));
      for (const index of order) drawings[index].advance();
      drawings[0].cancel();
      for (const index of [3, 1, 2])
        expect(copied(drawings[index].finish())).toEqual(onHost(seedsOf(index), index, excluded));
    });
    fc.assert(turns, { seed: 1, numRuns: 10 });
  });

  it("gives back the memory of the blocks that are released, and of draws that are cancelled at any stage", () => {
    const graph = weighted(new Draws().graph(COUNTS, RELATIONS));
    const { onDevice, begin } = samplers(graph, { kind: "labor", fanouts: [2, 2] });
    const seeds = { a: range(20) };
    const excluded = [{ sources: range(20), destinations: range(20) }];
    onDevice(seeds, 0, excluded);
    for (let stages = 0; stages <= 6; stages++) {
      const drawing = begin(seeds, stages, excluded);
      for (let stage = 0; stage < stages; stage++) drawing.advance();
      drawing.cancel();
    }
    expect(opened?.memory.drawn.liveBytes).toBeGreaterThan(0);
    opened?.transfers.wait();
    expect(opened?.memory.drawn.liveBytes).toBe(0);
  });
}, CUDA_BACKENDS);
