// The structures that a model of coordinates answers for: as given, generated as in training, or refused.

import type { Prediction } from "../../../spec/prediction.js";
import { makeConformers } from "../../chemistry/conformers/conformer.js";
import { bondReach, geometryFault, shapeFault, sizeFault } from "../../graph/geometry.js";
import { lacksHydrogens, withoutHydrogens } from "../../graph/hydrogens.js";
import type { Molecule } from "../../graph/molecule.js";
import type { MoleculeDescription } from "./network.js";

type Failure = NonNullable<Prediction["error"]>;

const noGeometry = (reason: string): Failure => ({
  code: "no-geometry",
  detail: `The model needs a 3D structure, and ${reason}. Send 3D coordinates, or ask a model of bonds such as "dmpnn".`,
});

const MEASURED_ONLY: Failure = {
  code: "no-geometry",
  detail:
    "The model was trained on real 3D structures, and would answer wrongly for a generated one. " +
    'Send 3D coordinates, or train on a dataset that was uploaded with the option "conformers".',
};

const NO_HYDROGENS: Failure = {
  code: "no-hydrogens",
  detail: "It has free valences and no hydrogens, whose positions the model reads. Send it with its hydrogens.",
};

function sizeFailure({ spec }: MoleculeDescription, { elements, positions }: Molecule): Failure | undefined {
  const detail = sizeFault(positions, Math.max(spec.model.cutoff ?? 0, bondReach(elements)));
  return detail === undefined ? undefined : { code: "invalid-molecule", detail };
}

function chargeFailure({ shape }: MoleculeDescription, { charges }: Molecule): Failure | undefined {
  const total = charges?.reduce((sum, charge) => sum + charge, 0) ?? 0;
  if (total === 0 || !shape || shape.charges) return undefined;
  return {
    code: "unknown-charge",
    detail: `It has a charge of ${total}, and no training molecule had one. Send its neutral form, or train on ions too.`,
  };
}

/** Why the coordinates that a molecule came with will not do. */
function givenFailure(description: MoleculeDescription, molecule: Molecule): Failure | undefined {
  const { shape } = description;
  if (molecule.smiles || molecule.source === "generated") return MEASURED_ONLY;
  const tooLarge = sizeFailure(description, molecule);
  if (tooLarge) return tooLarge;
  const fault = shape ? shapeFault(molecule) : geometryFault(molecule);
  if (fault) return noGeometry(fault);
  return shape?.hydrogens && !shape.freeValences && lacksHydrogens(molecule) ? NO_HYDROGENS : undefined;
}

export async function readAskedShapes(
  description: MoleculeDescription,
  molecules: Molecule[],
): Promise<({ molecule: Molecule } | { error: Failure })[]> {
  const { shape, conformers } = description;
  const isReady = (molecule: Molecule): boolean =>
    molecule.source === "generated" || (conformers === "missing" && !givenFailure(description, molecule));
  const wanted = conformers ? molecules.filter((molecule) => !isReady(molecule)) : [];
  const made = new Map((await makeConformers(wanted)).map((conformer, i) => [wanted[i], conformer]));
  return molecules.map((given) => {
    const molecule = made.get(given) ?? given;
    if (typeof molecule === "string") return { error: { code: "no-geometry", detail: molecule } };
    const error =
      (conformers ? sizeFailure(description, molecule) : givenFailure(description, molecule)) ??
      chargeFailure(description, molecule);
    if (error) return { error };
    return {
      molecule: shape?.hydrogens === false ? { ...withoutHydrogens(molecule), source: molecule.source } : molecule,
    };
  });
}
