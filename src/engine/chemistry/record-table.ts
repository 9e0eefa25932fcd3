// From a record of atoms and bonds to a connection table. Records often leave out hydrogens and charges, and bond orders
// that come from distances may be too low.
import { geometryFault } from "../graph/geometry.js";
import { AROMATIC, type Molecule } from "../graph/molecule.js";
import { B, type Bond, bondsByAtom, C, type ConnectionTable, H, N, O, orderSum, otherEnd } from "./connection-table.js";
import { canExpand, spareValence } from "./valence.js";

/** The charge that explains one bond too many. */
const CHARGE_OF_EXTRA_BOND: Record<number, number> = { [B]: -1, [N]: 1, [O]: 1 };

function tableAsGiven({ elements, bonds, charges, radicals }: Molecule): ConnectionTable {
  const table: ConnectionTable = {
    atoms: Array.from(elements, (element, given) => ({
      element,
      charge: charges?.[given] ?? 0,
      hydrogens: 0,
      radicals: radicals?.[given] ?? 0,
      aromatic: false,
      given,
    })),
    bonds: [],
  };
  for (let at = 0; at < bonds.length; at += 3) {
    const aromatic = bonds[at + 2] === AROMATIC;
    table.bonds.push({ from: bonds[at], to: bonds[at + 1], order: aromatic ? 1 : bonds[at + 2], aromatic });
    if (aromatic) table.atoms[bonds[at]].aromatic = table.atoms[bonds[at + 1]].aromatic = true;
  }
  return table;
}

class Valences {
  private readonly around: Bond[][];

  constructor(private readonly table: ConnectionTable) {
    this.around = bondsByAtom(table);
  }

  /** An atom with aromatic bonds spends one more, if it can, on its ring. */
  spare(atom: number): number {
    const spare = spareValence(this.table.atoms[atom], orderSum(this.around[atom]));
    return spare > 0 && this.table.atoms[atom].aromatic ? spare - 1 : spare;
  }

  /** Quaternary nitrogens, nitro groups, azides and isocyanides whose charges were not written. */
  restoreCharges(): void {
    const { atoms } = this.table;
    for (const [index, atom] of atoms.entries()) {
      if (atom.charge !== 0 || this.spare(index) !== -1) continue;
      atom.charge = CHARGE_OF_EXTRA_BOND[atom.element] ?? 0;
      if (atom.charge <= 0) continue;
      const partners = this.openEnds(index).filter(
        (bond) => bond.order > 1 || atoms[otherEnd(bond, index)].element === O,
      );
      if (partners.length > 0) atoms[otherEnd(partners[0], index)].charge = -1;
    }
  }

  /** With all hydrogens present, a valence to spare means a higher bond order, a charge or a radical. */
  closeValences(): void {
    const { atoms, bonds } = this.table;
    for (const [index, atom] of atoms.entries()) {
      const oxygens = this.openEnds(index).filter((bond) => atoms[otherEnd(bond, index)].element === O);
      if (canExpand(atom) && this.around[index].length > 2) for (const bond of oxygens) bond.order++;
      else if (atom.element === N && atom.charge === 0 && oxygens.length > 0 && this.spare(index) === 0)
        this.makeOxide(index, oxygens[0]);
    }
    for (const bond of bonds) while (bond.order < 3 && this.isOpen(bond.from) && this.isOpen(bond.to)) bond.order++;
    let charge = atoms.reduce((sum, atom) => sum + atom.charge, 0);
    for (const [index, atom] of atoms.entries()) {
      if (!this.isOpen(index)) continue;
      if (charge > 0 && atom.element !== C) {
        atom.charge--;
        charge--;
      }
      atom.radicals += Math.max(0, this.spare(index));
    }
  }

  /** Of a nitro group or an N-oxide, whose nitrogen then has a bond to give. A nitroxide's has nobody to give it to. */
  private makeOxide(nitrogen: number, oxide: Bond): void {
    const second = this.around[nitrogen].find((bond) => bond !== oxide && this.isOpen(otherEnd(bond, nitrogen)));
    if (!second) return;
    second.order++;
    this.table.atoms[nitrogen].charge = 1;
    this.table.atoms[otherEnd(oxide, nitrogen)].charge = -1;
  }

  private isOpen(atom: number): boolean {
    return !this.table.atoms[atom].aromatic && this.spare(atom) > 0;
  }

  /** The atom's bonds to uncharged atoms that have no other, and room for one. */
  private openEnds(atom: number): Bond[] {
    return this.around[atom].filter((bond) => {
      const end = otherEnd(bond, atom);
      return this.around[end].length === 1 && this.table.atoms[end].charge === 0 && this.isOpen(end);
    });
  }
}

/** A drawing may show a few hydrogens, and a structure made for docking only the polar ones. */
function hasAllHydrogens(molecule: Molecule, { atoms, bonds }: ConnectionTable, missing: number): boolean {
  const present = atoms.filter(({ element }) => element === H).length;
  if (present === 0) return false;
  const joinsCarbonAndHydrogen = ({ from, to }: Bond): boolean =>
    [atoms[from].element, atoms[to].element].sort().join() === `${H},${C}`;
  const open = atoms.some(({ element }) => element === C) && !bonds.some(joinsCarbonAndHydrogen);
  const oxygens = atoms.filter(({ element }) => element === O).length;
  return !open && missing < present + oxygens && !geometryFault(molecule);
}

/** Its atoms and bonds are the record's, in order. */
export function recordTable(molecule: Molecule): ConnectionTable {
  const table = tableAsGiven(molecule);
  const valences = new Valences(table);
  valences.restoreCharges();
  const missing = table.atoms.reduce((sum, _, atom) => sum + Math.max(0, valences.spare(atom)), 0);
  if (missing > 0 && hasAllHydrogens(molecule, table, missing)) valences.closeValences();
  for (const [index, atom] of table.atoms.entries()) atom.hydrogens = Math.max(0, valences.spare(index));
  return table;
}
