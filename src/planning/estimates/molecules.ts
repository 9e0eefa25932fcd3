// The size and cost of a model of molecules.
import type { Se3Spec, TrainSpec } from "../../spec/job-spec.js";
import type { MoleculesReport, NodeTypeReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import { outputWidth, stackSize } from "./model.js";

const ATOM_FEATURES = 6;
const RADIAL_WIDTH = 32;
/** A radial network's two hidden layers, with their norms. */
const RADIAL_WEIGHTS = 1376;
/** Atoms in a cubic ångström of organic matter. */
const DENSITY = 0.1;

export function se3Weights({ layers, degrees, channels, channelsDiv }: Se3Spec): number {
  const all = Array.from({ length: degrees }, (_, degree) => degree);
  const [values, pooled] = [channels / channelsDiv, degrees * channels];
  const radial = (i: number, o: number, size: number): number =>
    RADIAL_WEIGHTS + RADIAL_WIDTH * size * (2 * Math.min(i, o) + 1);
  const block = (had: number, inputs: number): number => {
    const convolution = all
      .slice(0, had)
      .flatMap((i) => all.map((o) => radial(i, o, inputs * values * (o < had ? 2 : 1))));
    return sum(convolution) + had * inputs * (values + channels) + pooled * (values + 2);
  };
  const readout = sum(all.map((i) => radial(i, 0, channels * pooled))) + pooled * (channels + pooled + 2) + 1;
  return block(1, ATOM_FEATURES) + (layers - 1) * block(degrees, channels) + readout;
}

/** In the average molecule. */
export function meanPairs({ atoms, bonds }: MoleculesReport, count: number, cutoff?: number): number {
  if (cutoff === undefined) return bonds / count;
  const each = atoms / count;
  return (each * Math.min(each - 1, (DENSITY * 4 * Math.PI * cutoff ** 3) / 3)) / 2;
}

export interface MoleculeBytes {
  weights: number;
  /** What one batch holds, gradients included. */
  step: number;
  /** Precomputed harmonics. */
  kept: number;
}

export function moleculeBytes(
  spec: TrainSpec,
  nodes: NodeTypeReport,
  report: MoleculesReport,
  batchSize: number,
): MoleculeBytes {
  const { model } = spec;
  const pairsEach = meanPairs(report, nodes.count, model.cutoff);
  const [atoms, pairs] = [(batchSize * report.atoms) / nodes.count, batchSize * pairsEach];
  if (model.kind !== "se3-transformer") {
    const { layers, weights } = stackSize(model, ATOM_FEATURES, model.hidden);
    const floats = sum(
      layers.map(({ source, destination, edge }) => atoms * (source + destination) + 2 * pairs * edge),
    );
    return { weights: 4 * (weights + (model.hidden + 1) * outputWidth(spec, nodes)), step: 4 * floats, kept: 0 };
  }
  const { layers, degrees, channels, channelsDiv } = model;
  // The degrees have degrees² components together, and as many pairs of them have a radial network.
  const ofPair = degrees ** 2 * ((2 * channels) / channelsDiv + 4 * RADIAL_WIDTH);
  const ofAtom = 4 * degrees ** 2 * channels;
  return {
    weights: 4 * se3Weights(model),
    step: 4 * (layers + 1) * (pairs * ofPair + atoms * ofAtom),
    kept: spec.runtime.precomputeBases ? 4 * nodes.count * pairsEach * (2 * degrees - 1) ** 2 : 0,
  };
}
