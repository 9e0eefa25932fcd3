// A model of molecules: the same for training, inference jobs and predictions.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Molecule, MoleculeBatch } from "../../graph/molecule.js";
import { atomEncoding, atomGraph, joinMolecules, withinCutoff } from "../../graph/molecule-batch.js";
import { createMoleculeModel } from "../../models/create.js";
import type { MoleculeModel } from "../../models/kind.js";
import { Params } from "../../ops/params.js";
import { rowWidth } from "../../ops/rows.js";
import type { Head } from "../../targets/head.js";
import { backend } from "../../tensor/active.js";
import { type Tensor, tidy } from "../../tensor/tensor.js";
import type { Offsets } from "./offsets.js";

/** All that a model of molecules is, besides its weights. */
export interface MoleculeDescription {
  spec: TrainSpec;
  head: Head;
  /** The training molecules' atomic numbers, rising. */
  elements: number[];
  offsets: (Offsets | null)[];
}

export interface MoleculeNetwork extends MoleculeModel {
  description: MoleculeDescription;
  params: Params;
  join(molecules: Molecule[]): MoleculeBatch;
  /** Without a gradient: each molecule's rows, on the host. */
  infer(batch: MoleculeBatch, embeddings?: boolean): { outputs: Float32Array; embedding?: Float32Array }[];
}

function hostRows(rows: Tensor): Float32Array[] {
  const values = (rows.dataSync() as Float32Array).slice();
  const width = rowWidth(rows);
  return Array.from({ length: rows.shape[0] }, (_, i) => values.subarray(i * width, (i + 1) * width));
}

/** By default with freshly drawn weights. A model may take statistics from `training`. */
export function createMoleculeNetwork(
  description: MoleculeDescription,
  training?: () => Molecule[],
  params = new Params(description.spec.seed),
): MoleculeNetwork {
  const { model } = description.spec;
  const { cutoff } = model;
  const encoding = atomEncoding(description.elements);
  const inputs = encoding.width;
  const outputs = description.head.names.length;
  const join = (molecules: Molecule[]): MoleculeBatch =>
    joinMolecules(cutoff === undefined ? molecules : molecules.map((one) => withinCutoff(one, cutoff)), encoding);
  // Nothing lies on a device between batches, so only the placement is settled.
  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const trainedOn = training && (() => atomGraph(join(training())));
  const built = createMoleculeModel(model, { inputs, outputs, graph: trainedOn }, params);
  return {
    ...built,
    description,
    params,
    join,
    infer(batch, embeddings = false) {
      const graph = atomGraph(batch);
      try {
        return tidy(() => {
          const result = built.run(batch, graph);
          const hidden = embeddings ? hostRows(result.embeddings) : undefined;
          return hostRows(result.outputs).map((own, i) => ({ outputs: own, ...(hidden && { embedding: hidden[i] }) }));
        });
      } finally {
        backend().device?.release([graph]);
      }
    },
  };
}
