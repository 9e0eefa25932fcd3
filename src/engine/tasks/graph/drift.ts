// How far a dataset's molecules lie from the training molecules. They are measured as they are answered, since reading
// them again would take as long as the answers did.

import { compare, distributionOf } from "../../drift/distribution.js";
import { type DriftReport, driftReport } from "../../drift/report.js";
import { Sample } from "../../drift/sample.js";
import { uniform } from "../../random.js";
import { columnsOf, elementCounts, type Measures, measuresOf } from "./measures.js";
import type { ReadMolecule } from "./reading.js";
import type { TrainingMolecules } from "./training-molecules.js";

const MOST_KEPT = 4000;
const SAMPLE_KEY = 1;

export class MoleculeDrift {
  /** By row: a sample that does not depend on the order in which rows come. */
  private readonly kept = new Map<number, { measures: Measures; counts: Measures }>();
  private share = 1;

  constructor(private readonly training: TrainingMolecules) {}

  add(row: number, molecule: ReadMolecule): void {
    if (!this.isSampled(row)) return;
    this.kept.set(row, { measures: measuresOf(molecule), counts: elementCounts(molecule) });
    if (this.kept.size <= MOST_KEPT) return;
    this.share /= 2;
    for (const other of this.kept.keys()) if (!this.isSampled(other)) this.kept.delete(other);
  }

  report(): DriftReport | undefined {
    const { distributions, fences, rows } = this.training;
    const molecules = [...this.kept.values()];
    if (molecules.length === 0) return undefined;
    const measures = columnsOf(molecules.map((molecule) => molecule.measures));
    const counts = columnsOf(molecules.map((molecule) => molecule.counts));
    const absent = distributionOf(new Sample([], rows));
    return driftReport(
      [...new Set([...Object.keys(distributions), ...counts.keys()])].flatMap((column) => {
        const values = measures.get(column) ?? counts.get(column) ?? [];
        // A molecule that lacks an element has none of it, but one that lacks a measure tells nothing.
        const now = new Sample(values, column in fences ? 0 : molecules.length - values.length);
        return now.count > 0 ? { name: { column }, comparison: compare(distributions[column] ?? absent, now) } : [];
      }),
    );
  }

  private isSampled(row: number): boolean {
    return uniform(SAMPLE_KEY, row) < this.share;
  }
}
