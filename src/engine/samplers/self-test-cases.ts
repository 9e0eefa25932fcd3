// The samplers' cases of the GPU self-test.
import type { SamplerSpec } from "../../spec/requests/sampler.js";
import { arraysOf, hostBlock } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import type { Backend } from "../tensor/backend.js";
import { type Case, distinct, lists, SOURCES } from "../tensor/cuda/self-test-inputs.js";
import { deviceSampler } from "./cuda.js";
import { createSampler } from "./sampler.js";

function drawBlocks({ device }: Backend, spec: SamplerSpec): ArrayLike<number>[] {
  const { offsets, entries: sources } = lists(SOURCES, 70, SOURCES);
  const graph: Graph = {
    nodes: { node: { sources: SOURCES, destinations: SOURCES } },
    relations: [{ src: "node", name: "edge", dst: "node", offsets, sources }],
  };
  const sample = device ? deviceSampler(device, graph, spec, 1) : createSampler(graph, spec, 1);
  return [0, 1].flatMap((index) => {
    const blocks = sample({ node: distinct(`seeds ${index}`, 41, SOURCES) }, index);
    const arrays = blocks.map(hostBlock).flatMap(arraysOf) as ArrayLike<number>[];
    device?.release(blocks);
    return arrays;
  });
}

const SAMPLING = { fanouts: [3, 5], batchSize: 41, dropLast: false };

export const SAMPLER_CASES: Record<string, Case> = {
  "neighbor sampler": { exact: true, run: (backend) => drawBlocks(backend, { kind: "neighbor", ...SAMPLING }) },
  "labor sampler": {
    exact: true,
    run: (backend) =>
      drawBlocks(backend, {
        kind: "labor",
        ...SAMPLING,
        importanceSampling: 0,
        layerDependency: false,
        batchDependency: 1,
      }),
  },
};
