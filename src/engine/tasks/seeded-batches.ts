import type { Block, NodeIds } from "../graph/block.js";
import type { Excluded } from "../samplers/exclusion.js";
import type { Drawing, Sampler } from "../samplers/kind.js";
import type { Batch, BatchRequest, BatchSource } from "./task.js";

/** A batch without its blocks, and what they are to be drawn around. */
export interface Seeded<Rest> {
  batch: Rest;
  seeds: NodeIds;
  excluded?: Excluded;
}

/** Batches whose blocks `sample` draws, at once or in stages. */
export function seededBatches<Rest extends Omit<Batch, "blocks">>(
  sample: Sampler,
  seededOf: (request: BatchRequest) => Seeded<Rest>,
): BatchSource<Rest & { blocks: Block[] }> {
  type Drawn = Rest & { blocks: Block[] };
  const source = (request: BatchRequest): Drawn => {
    const { batch, seeds, excluded } = seededOf(request);
    return { ...batch, blocks: sample(seeds, request.index, excluded) };
  };
  const { begin } = sample;
  if (!begin) return source;
  return Object.assign(source, {
    begin(request: BatchRequest): Drawing<Drawn> {
      const { batch, seeds, excluded } = seededOf(request);
      const drawing = begin(seeds, request.index, excluded);
      return { ...drawing, finish: () => ({ ...batch, blocks: drawing.finish() }) };
    },
  });
}
