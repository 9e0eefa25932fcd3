// QM9's targets, and the atomisation energies that its original files leave to the reader.
import type { Entry } from "./record.js";

/** In the order of the original files. */
export const QM9_COLUMNS = "A B C mu alpha homo lumo gap r2 zpve U0 U H G Cv".split(" ");
export const ENERGIES = ["U0", "U", "H", "G"];

/** The four energies of each free atom, in hartree, by atomic number. */
const FREE_ATOMS: Record<number, number[]> = {
  1: [-0.500273, -0.498857, -0.497912, -0.510927],
  6: [-37.846772, -37.845355, -37.844411, -37.861317],
  7: [-54.583861, -54.582445, -54.581501, -54.598897],
  8: [-75.064579, -75.063163, -75.062219, -75.079532],
  9: [-99.71873, -99.717314, -99.71637, -99.733544],
};
const PER_HARTREE = { hartree: 1, eV: 27.211386246 };
/** In hartree; no molecule of QM9 is bound more strongly. */
const MOST_BINDING = 6;

function atomisation({ molecule, values }: Entry, energy: number, scale: number): number {
  const free = molecule?.elements.reduce((sum, element) => sum + FREE_ATOMS[element]?.[energy], 0) ?? Number.NaN;
  return Number.parseFloat(values[ENERGIES[energy]]) - scale * free;
}

/** Adds U0_atom and its kin if every record has QM9's columns, elements and total energies. Returns their unit. */
export function addAtomisation(records: Entry[]): string | undefined {
  const lacksThem = ({ values }: Entry): boolean =>
    QM9_COLUMNS.slice(3).every((name) => name in values) && ENERGIES.every((name) => !(`${name}_atom` in values));
  if (!records.every(lacksThem)) return undefined;
  for (const [unit, scale] of Object.entries(PER_HARTREE)) {
    const isBound = (energy: number): boolean => energy < 0 && energy > -MOST_BINDING * scale;
    if (!records.every((record) => isBound(atomisation(record, 0, scale)))) continue;
    for (const record of records) {
      for (const [i, name] of ENERGIES.entries())
        record.values[`${name}_atom`] = atomisation(record, i, scale).toFixed(6);
    }
    return unit;
  }
  return undefined;
}
