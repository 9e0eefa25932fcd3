// The option `conformers`: a generated 3D structure for each molecule that has none.
import { makeConformers } from "../../engine/chemistry/conformers/conformer.js";
import { shapeFault } from "../../engine/graph/geometry.js";
import { lacksHydrogens } from "../../engine/graph/hydrogens.js";
import type { Molecule } from "../../engine/graph/molecule.js";
import type { ImportContext } from "../context.js";
import { counted, listed } from "../refusals.js";
import type { Fault } from "../tables/row.js";
import type { Entry } from "./record.js";

const PROGRESS_MS = 500;

const needsConformer = (molecule: Molecule): boolean =>
  molecule.source !== "generated" && (shapeFault(molecule) !== undefined || lacksHydrogens(molecule));

/** Puts conformers in the entries' place, and gives the faults of those that get none. */
export async function addConformers(context: ImportContext, entries: Entry[]): Promise<Map<Entry, Fault>> {
  const faults = new Map<Entry, Fault>();
  if (!context.options.conformers) return faults;
  const wanted = entries.flatMap((entry) =>
    entry.molecule && needsConformer(entry.molecule) ? { entry, molecule: entry.molecule } : [],
  );
  const skeletons = wanted.filter(({ molecule }) => shapeFault(molecule) === undefined).map(({ entry }) => entry.id);
  if (skeletons.length > 0) {
    const found = `Hydrogens are missing from ${counted(skeletons.length, "3D structure")}: ${listed(skeletons, 3)}.`;
    context.warnings.push(`${found} Generated conformers take their place.`);
  }
  let reported = 0;
  const onProgress = (done: number, total: number): void => {
    if (done < total && Date.now() - reported < PROGRESS_MS) return;
    reported = Date.now();
    context.onConformers?.({ done, total });
  };
  const made = await makeConformers(
    wanted.map(({ molecule }) => molecule),
    { onProgress },
  );
  for (const [i, conformer] of made.entries()) {
    if (typeof conformer === "string") faults.set(wanted[i].entry, { detail: conformer });
    else wanted[i].entry.molecule = conformer;
  }
  return faults;
}
