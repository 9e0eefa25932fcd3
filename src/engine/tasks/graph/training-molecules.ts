// What a model's file keeps of its training molecules, to tell when others are unlike them.

import Type, { type Static } from "#typebox";
import Value from "#typebox/value";
import { Distribution, distributionOf } from "../../drift/distribution.js";
import { Sample } from "../../drift/sample.js";
import { elementsAmong } from "../../graph/stored-molecules.js";
import { need } from "../../network/description-check.js";
import { keyOf, shuffled } from "../../random.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { columnsOf, elementCounts, measuresOf } from "./measures.js";
import type { ReadAt, ReadMolecule } from "./reading.js";

const KEY = "nodewise.molecules";
const MOST_MEASURED = 5000;
/** The share at either end that a range leaves out, so that one protein among the drugs does not stretch it. */
const TAIL = 0.005;
/** A measure is far when it is beyond its range by this share of the range, and by its least margin. */
const MARGIN = 0.5;
const LEAST_MARGINS: Record<string, number> = {
  weight: 100,
  polarSurface: 50,
  charge: 1,
  bondLength: 0.4,
  fragments: 1,
};
const LEAST_MARGIN = 3;
/** Below their range these are judged by a ratio, since any margin would reach past zero. */
const SIZES = ["heavyAtoms", "weight"];
const SIZE_RATIO = 3;

const TrainingMolecules = Type.Object({
  elements: Type.Array(Type.Integer()),
  /** By measure. A molecule outside any of them is unusual. */
  fences: Type.Record(Type.String(), Type.Object({ low: Type.Number(), high: Type.Number() })),
  /** Of the measures and the elements' counts, in a sample of `rows` molecules. */
  distributions: Type.Record(Type.String(), Distribution),
  rows: Type.Integer({ minimum: 1 }),
});
export type TrainingMolecules = Static<typeof TrainingMolecules>;

function fenceOf(name: string, sample: Sample): { low: number; high: number } {
  const skipped = Math.floor(TAIL * sample.count);
  const least = sample.at(skipped);
  const most = sample.at(sample.count - 1 - skipped);
  const margin = Math.max(MARGIN * (most - least), LEAST_MARGINS[name] ?? LEAST_MARGIN);
  return { low: SIZES.includes(name) ? least / SIZE_RATIO : least - margin, high: most + margin };
}

export function describeTraining(moleculeAt: ReadAt, rows: Int32Array): TrainingMolecules {
  const sample = Array.from(shuffled(rows, keyOf(0, "molecules")).subarray(0, MOST_MEASURED), moleculeAt);
  const measures = [...columnsOf(sample.map(measuresOf))].map(([name, values]) => ({
    name,
    values: new Sample(values),
  }));
  const counts = [...columnsOf(sample.map(elementCounts))].map(([name, values]) => ({
    name,
    values: new Sample(values, sample.length - values.length),
  }));
  return {
    elements: elementsAmong(moleculeAt, rows),
    fences: Object.fromEntries(measures.map(({ name, values }) => [name, fenceOf(name, values)])),
    distributions: Object.fromEntries(
      [...measures, ...counts].map(({ name, values }) => [name, distributionOf(values)]),
    ),
    rows: sample.length,
  };
}

export function isUnusual({ elements, fences }: TrainingMolecules, molecule: ReadMolecule): boolean {
  if (molecule.elements.some((element) => !elements.includes(element))) return true;
  const measures = measuresOf(molecule);
  for (const name in fences) if (measures[name] < fences[name].low || measures[name] > fences[name].high) return true;
  return false;
}

export const withTraining = ({ metadata, tensors }: TensorFile, training: TrainingMolecules): TensorFile => ({
  metadata: { ...metadata, [KEY]: JSON.stringify(training) },
  tensors,
});

/** A model that was stored without them has none. */
export const storedTraining = ({ metadata }: TensorFile): TrainingMolecules | undefined =>
  KEY in metadata ? JSON.parse(metadata[KEY]) : undefined;

export function checkTraining(file: TensorFile): void {
  const training = storedTraining(file);
  const isWhole = ({ points, under, upTo }: Distribution): boolean =>
    under.length === points.length && upTo.length === points.length;
  need(
    training === undefined ||
      (Value.Check(TrainingMolecules, training) && Object.values(training.distributions).every(isWhole)),
    "Its summary of the training molecules is damaged.",
  );
}
