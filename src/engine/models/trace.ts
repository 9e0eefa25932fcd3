// What a model would hold in memory, found by running it on shapes alone.

import type { ModelSpec } from "../../spec/job-spec.js";
import { sum } from "../../spec/sums.js";
import { standardWidths } from "../features/standard-batch.js";
import type { Block, BlockRelation, RelationName } from "../graph/block.js";
import { mapTypes, relationKey } from "../graph/block.js";
import type { MoleculeBatch } from "../graph/molecule.js";
import { atomEncoding, atomGraph, joinMolecules } from "../graph/molecule-batch.js";
import { Params } from "../ops/params.js";
import type { PlainRows, Rows } from "../ops/rows.js";
import { joinPieces, rowWidth, selectRows } from "../ops/rows.js";
import type { Tracer } from "../tensor/shapes.js";
import { sketchArray, traceShapes } from "../tensor/shapes.js";
import { backpropagate } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { createModel, createMoleculeModel, readsShape } from "./create.js";
import type { Halo } from "./forward.js";
import { forward } from "./forward.js";
import type { MoleculeModel, MoleculeShape } from "./kind.js";
import type { ModelShape } from "./model.js";

/** A step on more atoms or pairs than this is traced on a share of them, since their geometry is really computed. */
const MOST_ITEMS = 2048;

/** The sizes of a block. Without `whole` it has ids, as a sampled one does. */
export interface BlockSketch {
  nodes: Record<string, { sources: number; destinations: number }>;
  /** By the shape's relations. */
  edges: number[];
  whole?: boolean;
}

/** Bytes, at the most that is held at once. Neither counts the weights or the stored features. */
export interface Footprint {
  tensors: number;
  /** Edges that were weighed or reversed. */
  edges: number;
}

export interface TracedShape extends ModelShape {
  /** By node type: how many of its inputs are learned, and whether the others are sparse. */
  pieces?: Record<string, { learned: number; sparse: boolean }>;
}

export interface TracedModel {
  weights: number;
  /** A step's, with its gradients. Where one block serves every layer, `histories` are the floats kept for a node. */
  step(blocks: BlockSketch[]): Footprint & { histories: number };
  inference(graph: BlockSketch): Footprint;
}

const weightCount = ({ variables }: Params): number => sum(Array.from(variables.values(), ({ size }) => size));

function blockOf({ nodes, edges, whole }: BlockSketch, relations: RelationName[]): Block {
  const none = new Float32Array();
  return {
    nodes: mapTypes(nodes, (counts) => ({ ...counts, ids: whole ? undefined : sketchArray(counts.sources) })),
    relations: relations.map(({ src, name, dst }, r) => ({
      src,
      name,
      dst,
      offsets: sketchArray(nodes[dst].destinations + 1),
      sources: sketchArray(edges[r]),
      degrees: { inDegrees: () => none, loopedNorms: () => none },
    })),
  };
}

/** Only the shapes of the targets would matter, and the loss reads those from the outputs. */
function trainOn(variables: Tensor[], outputs: () => Tensor): void {
  backpropagate(variables, { kind: "squared", values: new Float32Array(), share: 1 }, outputs);
}

export function traceModel<T>(spec: ModelSpec, shape: TracedShape, use: (model: TracedModel) => T): T {
  return traceShapes(({ blank, measure }) => {
    const params = new Params(blank);
    const edgeTables = mapTypes(shape.edgeInputs ?? {}, (width) => blank([2 ** 31, width]));
    const edgeRows = (relation: BlockRelation): Rows => ({
      table: edgeTables[relationKey(relation)],
      ids: relation.sources,
    });
    const model = createModel(spec, { ...shape, edgeRows }, params);
    const learnedWidths = mapTypes(shape.inputs, (width, type) =>
      shape.learned?.includes(type) ? width : (shape.pieces?.[type].learned ?? 0),
    );
    const stored = mapTypes(shape.inputs, (all, type): PlainRows[] => {
      const width = all - learnedWidths[type];
      if (width === 0 && all > 0) return [];
      if (!shape.pieces?.[type].sparse) return [{ table: blank([2 ** 31, width]) }];
      return [{ width, offsets: new Float64Array(), indices: new Int32Array(), values: new Float32Array() }];
    });
    const learnedRows = (type: string, count: number): Tensor[] =>
      learnedWidths[type] > 0 ? [blank([count, learnedWidths[type]])] : [];

    function step(sketches: BlockSketch[]): ReturnType<TracedModel["step"]> {
      const built = new Map(sketches.map((sketch) => [sketch, blockOf(sketch, shape.relations)]));
      const blocks = sketches.map((sketch) => built.get(sketch) as Block);
      const [{ sources, destinations }] = Object.values(sketches[0].nodes);
      let histories = 0;
      const halo: Halo = {
        pull: () => ({ table: blank([1, 1]), count: sources - destinations }),
        push(_, rows) {
          histories += rowWidth(rows);
        },
      };
      const driving = built.size === 1 && !sketches[0].whole ? { halo } : {};
      const footprint = measure(() => {
        const { nodes } = blocks[0];
        const learned = mapTypes(stored, (_, type) => learnedRows(type, nodes[type].sources));
        const input = mapTypes(stored, (pieces, type) => {
          const { ids } = nodes[type];
          return joinPieces([...pieces.map((piece) => (ids ? selectRows(piece, ids) : piece)), ...learned[type]]);
        });
        trainOn([...params.variables.values(), ...Object.values(learned).flat()], () => {
          const { outputs, first } = forward(model, blocks, input, 0, driving);
          if (model.input) histories += rowWidth(Object.values(first)[0]);
          return Object.values(outputs)[0];
        });
      });
      return { ...footprint, histories };
    }

    function inference(graph: BlockSketch): Footprint {
      const blocks = Array<Block>(spec.layers).fill(blockOf(graph, shape.relations));
      const input = mapTypes(stored, (pieces, type) =>
        joinPieces([...pieces, ...learnedRows(type, 2 ** 31).map((table) => ({ table }))]),
      );
      return measure(() => void forward(model, blocks, input));
    }

    try {
      return use({ weights: weightCount(params), step, inference });
    } finally {
      params.dispose();
    }
  });
}

/** Of a model that knows the usual elements. */
const moleculeWidths = (spec: ModelSpec): Omit<MoleculeShape, "outputs"> =>
  readsShape(spec) ? { inputs: atomEncoding([]).width } : standardWidths([1, 6, 7, 8, 9]);

function traceMoleculeModel<T>(
  spec: ModelSpec,
  outputs: number,
  use: (model: MoleculeModel, params: Params, tracer: Tracer) => T,
): T {
  return traceShapes((tracer) => {
    const params = new Params(tracer.blank);
    try {
      return use(createMoleculeModel(spec, { ...moleculeWidths(spec), outputs }, params), params, tracer);
    } finally {
      params.dispose();
    }
  });
}

export const moleculeWeightCount = (spec: ModelSpec, outputs: number): number =>
  traceMoleculeModel(spec, outputs, (_, params) => weightCount(params));

/** A row of carbon atoms, with this many pairs among them. */
function chainOf(spec: ModelSpec, atoms: number, pairs: number): MoleculeBatch {
  const bonds = new Int32Array(3 * pairs);
  for (let pair = 0; pair < pairs; pair++) bonds.set([pair % atoms, (pair + 1) % atoms, 1], 3 * pair);
  const positions = new Float32Array(3 * atoms).map((_, i) => i);
  const batch = joinMolecules([{ elements: new Uint8Array(atoms).fill(6), positions, bonds }], atomEncoding([]));
  const { inputs, bondInputs, descriptors = 0 } = moleculeWidths(spec);
  if (!bondInputs) return batch;
  return {
    ...batch,
    atomFeatures: new Float32Array(atoms * inputs),
    pairFeatures: new Float32Array(pairs * bondInputs),
    descriptors: new Float32Array(descriptors),
  };
}

export interface TracedMolecules {
  weights: number;
  /** Bytes of one batch, gradients included. */
  step: number;
  /** Floats for each pair, where harmonics are kept. */
  harmonics: number;
}

/** `atoms` and `pairs` are a batch's. */
export function traceMolecules(spec: ModelSpec, outputs: number, atoms: number, pairs: number): TracedMolecules {
  const share = Math.min(1, MOST_ITEMS / Math.max(atoms, pairs));
  const batch = chainOf(spec, Math.max(2, Math.round(share * atoms)), Math.round(share * pairs));
  return traceMoleculeModel(spec, outputs, (model, params, { measure }) => {
    const variables = [...params.variables.values()];
    const { tensors, edges } = measure(() => trainOn(variables, () => model.run(batch, atomGraph(batch), 0).outputs));
    const harmonics = model.harmonics?.(chainOf(spec, 2, 1)).length ?? 0;
    return { weights: weightCount(params), step: (tensors + edges) / share, harmonics };
  });
}
