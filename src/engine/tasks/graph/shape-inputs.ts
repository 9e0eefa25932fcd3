// What a model of coordinates takes from a structure, which its training molecules decide.

import { unworkable } from "../../../spec/problem.js";
import { rowsUpTo } from "../../graph/block.js";
import { MOLECULE_TYPE } from "../../graph/data.js";
import { hasFreeValence, hasHydrogens, lacksHydrogens, withoutHydrogens } from "../../graph/hydrogens.js";
import { delocalizedCharges } from "../../graph/resonance.js";
import { type MoleculeAt, storedMolecules } from "../../graph/stored-molecules.js";
import { nodeSet } from "../../graph/whole.js";
import type { GraphWithIds } from "../dataset.js";

export interface ShapeInputs {
  /** Without them, hydrogens are taken off every molecule. */
  hydrogens: boolean;
  /** Whether an atom has an input for its charge. */
  charges: boolean;
  /** It was trained on radicals or clusters, so a free valence is no sign of a missing hydrogen. */
  freeValences?: boolean;
}

/** Which molecules get a generated structure: all of them, or those that lack one. */
export type Conformers = "all" | "missing";

export interface Shapes {
  /** A model without it reads bond orders as they are written, and no charges. */
  shape?: ShapeInputs;
  /** Of a model that was trained on generated structures, or started from one that was. */
  conformers?: Conformers;
}

export interface ShapeReading {
  moleculeAt: MoleculeAt;
  /** `train` is the rows that the model can learn from. */
  fit(rows: Int32Array): { shapes: Shapes; train: Int32Array; warnings: string[] };
}

/** Whether most of the structures that have hydrogens have free valences all the same. */
function keepFreeValences(structureAt: MoleculeAt, count: number): boolean {
  const rows = rowsUpTo(count).filter((row) => hasHydrogens(structureAt(row)));
  return 2 * rows.filter((row) => hasFreeValence(structureAt(row))).length > rows.length;
}

/** Hydrogens are read unless more of the dataset's molecules lack them than have them, or a stored model says. */
export function readShapes(dataset: GraphWithIds, stored?: Shapes): ShapeReading {
  const structureAt = storedMolecules(dataset.graph);
  const { count } = nodeSet(dataset.graph, MOLECULE_TYPE);
  const lacking = new Set<number>();
  let having = 0;
  const isAsWritten = stored !== undefined && (!stored.shape || stored.shape.freeValences);
  for (let row = 0; row < count && !isAsWritten; row++) {
    const molecule = structureAt(row);
    if (hasHydrogens(molecule)) having++;
    else if (lacksHydrogens(molecule)) lacking.add(row);
  }
  const freeValences = !stored && lacking.size > having && keepFreeValences(structureAt, count);
  if (freeValences) lacking.clear();
  const hydrogens = stored ? (stored.shape?.hydrogens ?? true) : lacking.size <= having;
  const moleculeAt: MoleculeAt = hydrogens ? structureAt : (row) => withoutHydrogens(structureAt(row));
  const [first] = lacking;
  const found = (): string =>
    `Hydrogens are missing from ${lacking.size} of the molecules, such as "${dataset.ids(MOLECULE_TYPE).idOf(first)}"`;
  const advice = 'Add them, or upload with the option "conformers".';
  return {
    moleculeAt,
    fit(rows) {
      const train = hydrogens ? rows.filter((row) => !lacking.has(row)) : rows;
      if (train.length === 0)
        throw unworkable("no-hydrogens", "/dataset", `${found()}, and the model reads their positions. ${advice}`);
      const charges = train.some((row) => delocalizedCharges(moleculeAt(row)) !== undefined);
      const generated = train.filter((row) => structureAt(row).source === "generated").length;
      const some = generated > 0 || stored?.conformers ? "missing" : undefined;
      const conformers = generated === train.length ? "all" : some;
      const shape = stored ? stored.shape : { hydrogens, charges, ...(freeValences && { freeValences }) };
      const shapes: Shapes = { shape, conformers };
      const outcome = hydrogens
        ? "The model does not train on those, and predictions refuse them, though they count in the scores."
        : "The model therefore reads no molecule's hydrogens.";
      const isMixed = lacking.size > 0 && (hydrogens || having > 0);
      return { shapes, train, warnings: isMixed ? [`${found()}. ${outcome} ${advice}`] : [] };
    },
  };
}
