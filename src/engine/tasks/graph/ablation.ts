// A model of the standard form, scored with some kinds of input at their mean over the training molecules.

import { DESCRIPTORS } from "../../chemistry/standard-molecule.js";
import { type FeatureInputs, featureInputs, standardWidths } from "../../features/standard-batch.js";
import type { MoleculeBatch } from "../../graph/molecule.js";
import { readsEdges } from "../../models/create.js";
import type { SparseRows } from "../../native/operands.js";
import { keyOf, shuffled } from "../../random.js";
import type { Split } from "../../splits/nodes.js";
import type { NodeTargets } from "../../targets/targets.js";
import { type Ablation, IMPORTANCE_SHARE, STEP_COST, type Work } from "../ablation.js";
import { type MoleculeNetwork, readsDescriptors } from "./network.js";
import type { ReadAt } from "./reading.js";

const FEWEST_SCORED = 100;
const MOST_SCORED = 2000;
/** Training molecules that the means are taken from. */
const AVERAGED = 200;
const BATCH_MOLECULES = 64;

interface Input {
  column: string;
  takeFrom(batch: MoleculeBatch): MoleculeBatch;
}

/** Of the atoms' or the bonds' rows, which are `width` wide. */
function featureInput(
  field: "atomFeatures" | "pairFeatures",
  width: number,
  { from, to }: FeatureInputs,
  training: MoleculeBatch,
): Input["takeFrom"] {
  const rows = training[field];
  const means = new Float32Array(to - from).map((_, c) => {
    let total = 0;
    for (let at = from + c; at < rows.length; at += width) total += rows[at];
    return (total * width) / (rows.length || 1);
  });
  return (batch) => {
    const values = batch[field].slice();
    for (let at = from; at < values.length; at += width) values.set(means, at);
    return { ...batch, [field]: values };
  };
}

function fingerprintInput({ width, offsets, indices, values }: SparseRows): Input["takeFrom"] {
  const means = new Float32Array(width);
  for (const [at, index] of indices.entries()) means[index] += values[at] / (offsets.length - 1);
  return (batch) => {
    const size = (batch.starts.length - 1) * width;
    const fingerprints = (): SparseRows => ({
      width,
      offsets: Float64Array.from(batch.starts, (_, m) => m * width),
      indices: new Int32Array(size).map((_, at) => at % width),
      values: new Float32Array(size).map((_, at) => means[at % width]),
    });
    return { ...batch, fingerprints };
  };
}

function inputsOf({ description }: MoleculeNetwork, training: MoleculeBatch): Input[] {
  const { spec, elements } = description;
  const { inputs, bondInputs } = standardWidths(elements);
  const { atom, bond } = featureInputs(elements);
  const fingerprints = spec.model.fingerprint ? training.fingerprints?.() : undefined;
  return [
    ...atom.map((feature) => ({
      column: `atom.${feature.name}`,
      takeFrom: featureInput("atomFeatures", inputs, feature, training),
    })),
    ...(readsEdges(spec.model) ? bond : []).map((feature) => ({
      column: `bond.${feature.name}`,
      takeFrom: featureInput("pairFeatures", bondInputs, feature, training),
    })),
    ...(readsDescriptors(description) ? DESCRIPTORS : []).map((column, d) => ({
      column,
      takeFrom: (batch: MoleculeBatch) => ({
        ...batch,
        // Scaled, their mean is 0.
        descriptors: batch.descriptors?.map((value, at) => (at % DESCRIPTORS.length === d ? 0 : value)),
      }),
    })),
    ...(fingerprints ? [{ column: "fingerprint", takeFrom: fingerprintInput(fingerprints) }] : []),
  ];
}

export function moleculeAblation(
  network: MoleculeNetwork,
  { moleculeAt, split, targets }: { moleculeAt: ReadAt; split: Split; targets: NodeTargets },
  { steps, epochs }: Work,
): Ablation | undefined {
  const { spec, standard } = network.description;
  const trained = steps * Math.min(spec.sampler.batchSize, split.train.length);
  const budget = IMPORTANCE_SHARE * (STEP_COST * trained + epochs * split.val.length);
  const fewest = Math.min(FEWEST_SCORED, split.val.length);
  if (!standard || fewest === 0 || budget < 2 * fewest) return undefined;
  const sampleOf = (rows: Int32Array, size: number): Int32Array =>
    shuffled(rows, keyOf(0, "importance")).slice(0, size).sort();
  const batchOf = (rows: Int32Array): MoleculeBatch => network.join(Array.from(rows, moleculeAt));
  const inputs = inputsOf(network, batchOf(sampleOf(split.train, AVERAGED)));
  const rows = sampleOf(split.val, Math.max(fewest, Math.min(MOST_SCORED, Math.floor(budget / (inputs.length + 1)))));
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH_MOLECULES) }, (_, b): MoleculeBatch => {
    const batch = batchOf(rows.subarray(b * BATCH_MOLECULES, (b + 1) * BATCH_MOLECULES));
    const counts = spec.model.fingerprint ? batch.fingerprints?.() : undefined;
    return { ...batch, fingerprints: counts && (() => counts) };
  });
  return {
    inputs: inputs.map(({ column }) => ({ column })),
    passes: Math.floor(budget / rows.length) - 1,
    scores(without) {
      const scorer = targets.scorer();
      const inferred = batches.flatMap((batch) =>
        network.infer(without.reduce((rest, place) => inputs[place].takeFrom(rest), batch)),
      );
      for (const [i, { outputs }] of inferred.entries()) scorer.add(rows[i], outputs);
      return scorer.scores();
    },
  };
}
