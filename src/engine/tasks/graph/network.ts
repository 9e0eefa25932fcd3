// A model of molecules: the same for training, inference jobs and predictions.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { type DescriptorScales, joinStandard, standardWidths } from "../../features/standard-batch.js";
import type { Molecule, MoleculeBatch } from "../../graph/molecule.js";
import { atomEncoding, atomGraph, joinMolecules, withinCutoff } from "../../graph/molecule-batch.js";
import { delocalizedBonds, delocalizedCharges } from "../../graph/resonance.js";
import { createMoleculeModel } from "../../models/create.js";
import type { MoleculeModel, MoleculeShape } from "../../models/kind.js";
import { Params } from "../../ops/params.js";
import { rowWidth } from "../../ops/rows.js";
import type { Head } from "../../targets/head.js";
import { backend } from "../../tensor/active.js";
import { type Tensor, tidy } from "../../tensor/tensor.js";
import type { Offsets } from "./offsets.js";
import { type ReadMolecule, standardOf } from "./reading.js";
import type { Shapes } from "./shape-inputs.js";

/** All that a model of molecules is, besides its weights. */
export interface MoleculeDescription extends Shapes {
  spec: TrainSpec;
  head: Head;
  /** The training molecules' atomic numbers, rising. */
  elements: number[];
  offsets: (Offsets | null)[];
  /** Only of a model that reads the standard form. Any other reads the atoms as they are given. */
  standard?: DescriptorScales;
}

export interface MoleculeNetwork extends MoleculeModel {
  description: MoleculeDescription;
  params: Params;
  join(molecules: ReadMolecule[]): MoleculeBatch;
  /** Without a gradient: each molecule's rows, on the host. */
  infer(batch: MoleculeBatch, embeddings?: boolean): { outputs: Float32Array; embedding?: Float32Array }[];
}

export const readsDescriptors = ({ spec }: MoleculeDescription): boolean => spec.model.descriptors === true;

function hostRows(rows: Tensor): Float32Array[] {
  const values = (rows.dataSync() as Float32Array).slice();
  const width = rowWidth(rows);
  return Array.from({ length: rows.shape[0] }, (_, i) => values.subarray(i * width, (i + 1) * width));
}

function inputsOf({ spec, elements, standard, shape }: MoleculeDescription): {
  widths: Omit<MoleculeShape, "outputs">;
  join: MoleculeNetwork["join"];
} {
  if (standard) {
    return {
      widths: standardWidths(elements),
      join: (molecules) => joinStandard(molecules.map(standardOf), elements, standard),
    };
  }
  const { cutoff } = spec.model;
  const encoding = atomEncoding(elements, shape?.charges);
  const paired = (molecule: Molecule): Molecule => {
    const read = shape ? { ...molecule, bonds: delocalizedBonds(molecule) } : molecule;
    return cutoff === undefined ? read : withinCutoff(read, cutoff);
  };
  return {
    widths: { inputs: encoding.width },
    join: (molecules) =>
      joinMolecules(molecules.map(paired), encoding, shape?.charges ? molecules.map(delocalizedCharges) : []),
  };
}

/** By default with freshly drawn weights. A model may take statistics from `training`. */
export function createMoleculeNetwork(
  description: MoleculeDescription,
  training?: () => ReadMolecule[],
  params = new Params(description.spec.seed),
): MoleculeNetwork {
  const { model } = description.spec;
  const { widths, join } = inputsOf(description);
  const outputs = description.head.names.length;
  // Nothing lies on a device between batches, so only the placement is settled.
  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const trainedOn = training && (() => atomGraph(join(training())));
  const built = createMoleculeModel(model, { ...widths, outputs, graph: trainedOn }, params);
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
