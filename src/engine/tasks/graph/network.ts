// A model of molecules: the same for training, inference jobs and predictions.

import type { ModelSpec, TrainSpec } from "../../../spec/job-spec.js";
import type { Molecule, MoleculeBatch } from "../../graph/molecule.js";
import type { Graph } from "../../graph/whole.js";
import { forward } from "../../models/forward.js";
import { createModel } from "../../models/kinds.js";
import { se3Transformer } from "../../models/se3/transformer.js";
import { linearSum } from "../../ops/linear-sum.js";
import { Params } from "../../ops/params.js";
import { pool } from "../../ops/pool.js";
import { rowWidth } from "../../ops/rows.js";
import type { Head } from "../../targets/head.js";
import { backend } from "../../tensor/active.js";
import { type Tensor, tensor, tidy } from "../../tensor/tensor.js";
import { ATOM_TYPE, atomEncoding, atomGraph, joinMolecules, withinCutoff } from "./batches.js";
import type { Offsets } from "./offsets.js";

/** All that a model of molecules is, besides its weights. */
export interface MoleculeDescription {
  spec: TrainSpec;
  head: Head;
  /** The training molecules' atomic numbers, rising. */
  elements: number[];
  offsets: (Offsets | null)[];
}

/** A row for each molecule. Dropout is applied when there is a key for it. */
type Run = (batch: MoleculeBatch, graph: Graph, dropoutKey?: number) => { outputs: Tensor; embeddings: Tensor };

export interface MoleculeNetwork {
  description: MoleculeDescription;
  params: Params;
  embeddingWidth: number;
  join(molecules: Molecule[]): MoleculeBatch;
  run: Run;
  /** Without a gradient: each molecule's rows, on the host. */
  infer(batch: MoleculeBatch, embeddings?: boolean): { outputs: Float32Array; embedding?: Float32Array }[];
}

/** A node model on the atoms, then ReLU, pooling and a linear head. */
function pooledModel(spec: ModelSpec, inputs: number, outputs: number, params: Params, trainedOn?: Graph): Run {
  const relations = [{ src: ATOM_TYPE, name: "bond", dst: ATOM_TYPE }];
  const model = createModel(
    spec,
    { inputs: { [ATOM_TYPE]: inputs }, relations, outputs: spec.hidden, graph: trainedOn },
    params.scope("", { inner: true }),
  );
  const head = params.output(params.scope("head", { other: true }).linear("", spec.hidden, outputs));
  return ({ starts, atomFeatures }, graph, dropoutKey) => {
    const count = starts[starts.length - 1];
    const input = { [ATOM_TYPE]: tensor(atomFeatures, [count, inputs]) };
    const rows = forward(model, Array<Graph>(model.layers.length).fill(graph), input, dropoutKey).outputs[ATOM_TYPE];
    const embeddings = pool(linearSum([[{}, { rows, count }]], { relu: true }), starts, spec.pooling ?? "mean");
    return { outputs: linearSum([[head, { rows: embeddings, count: starts.length - 1 }]]), embeddings };
  };
}

function hostRows(rows: Tensor): Float32Array[] {
  const [values, width] = [(rows.dataSync() as Float32Array).slice(), rowWidth(rows)];
  return Array.from({ length: rows.shape[0] }, (_, i) => values.subarray(i * width, (i + 1) * width));
}

/** By default with freshly drawn weights. PNA takes its degree statistic from `training`. */
export function createMoleculeNetwork(
  description: MoleculeDescription,
  training?: () => Molecule[],
  params = new Params(description.spec.seed),
): MoleculeNetwork {
  const { model } = description.spec;
  const { cutoff } = model;
  const encoding = atomEncoding(description.elements);
  const [inputs, outputs] = [encoding.width, description.head.names.length];
  const join = (molecules: Molecule[]): MoleculeBatch =>
    joinMolecules(cutoff === undefined ? molecules : molecules.map((one) => withinCutoff(one, cutoff)), encoding);
  // Nothing lies on a device between batches, so only the placement is settled.
  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const trainedOn = model.kind === "pna" && training ? atomGraph(join(training())) : undefined;
  const run: Run =
    model.kind === "se3-transformer"
      ? se3Transformer(model, { inputs, outputs }, params)
      : pooledModel(model, inputs, outputs, params, trainedOn);
  return {
    description,
    params,
    embeddingWidth: model.kind === "se3-transformer" ? model.degrees * model.channels : model.hidden,
    join,
    run,
    infer(batch, embeddings = false) {
      const graph = atomGraph(batch);
      try {
        return tidy(() => {
          const result = run(batch, graph);
          const hidden = embeddings ? hostRows(result.embeddings) : undefined;
          return hostRows(result.outputs).map((own, i) => ({ outputs: own, ...(hidden && { embedding: hidden[i] }) }));
        });
      } finally {
        backend().device?.release([graph]);
      }
    },
  };
}
