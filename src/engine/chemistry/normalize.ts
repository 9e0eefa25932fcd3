// The edits that bring different drawings of a compound together. Each says whether it changed anything.
import {
  type Atom,
  type Bond,
  bondsByAtom,
  C,
  type ConnectionTable,
  H,
  N,
  O,
  orderSum,
  otherEnd,
  P,
  S,
  subtable,
} from "./connection-table.js";
import { outerElectrons, spareValence } from "./valence.js";

/** Groups 1 and 2, without beryllium. */
const SALT_METALS = [3, 11, 12, 19, 20, 37, 38, 55, 56];
/** P, S, As and Se, whose oxides are written with double bonds. */
const OXO_ELEMENTS = [P, S, 33, 34];

type Edit = (table: ConnectionTable, around: Bond[][]) => boolean;

/** Hydrogen atoms become counts, but for those that bridge or stand alone. */
const foldHydrogens: Edit = (table, around) => {
  const { atoms } = table;
  const folds = (atom: number): boolean => {
    if (atoms[atom].element !== H || around[atom].length !== 1) return false;
    const holder = otherEnd(around[atom][0], atom);
    return atoms[holder].element !== H || (holder < atom && around[holder].length === 1);
  };
  const kept = [...atoms.keys()].filter((atom) => !folds(atom));
  if (kept.length === atoms.length) return false;
  for (const index of kept) {
    const atom = atoms[index];
    for (const [place, bond] of around[index].entries()) {
      if (!folds(otherEnd(bond, index))) continue;
      atom.hydrogens++;
      const swapsToLast = around[index].length - 1 - place;
      if (atom.clockwise !== undefined && swapsToLast % 2) atom.clockwise = !atom.clockwise;
    }
  }
  for (const bond of table.bonds) {
    for (const [side, end] of [bond.from, bond.to].entries()) {
      if (!bond.stereo || !folds(bond.stereo.neighbors[side])) continue;
      const opposite = around[end].find((other) => other !== bond && !folds(otherEnd(other, end)));
      bond.stereo = opposite && {
        cis: !bond.stereo.cis,
        neighbors: bond.stereo.neighbors.with(side, otherEnd(opposite, end)),
      };
    }
  }
  Object.assign(table, subtable(table, kept));
  return true;
};

/** CO[Na] is a salt. */
const disconnectMetals: Edit = (table) => {
  const { atoms, bonds } = table;
  const isIonic = (metal: Atom, partner: Atom): boolean =>
    SALT_METALS.includes(metal.element) && (outerElectrons({ element: partner.element, charge: 0 }) ?? 0) > 4;
  table.bonds = bonds.filter(({ from, to, order, dative }) => {
    const metal = isIonic(atoms[from], atoms[to]) ? from : isIonic(atoms[to], atoms[from]) ? to : -1;
    if (metal < 0) return true;
    atoms[metal].charge += dative ? 0 : order;
    atoms[from + to - metal].charge -= dative ? 0 : order;
    return false;
  });
  if (table.bonds.length === bonds.length) return false;
  for (const bond of table.bonds) {
    if (bond.stereo?.neighbors.some((atom) => SALT_METALS.includes(atoms[atom].element))) bond.stereo = undefined;
  }
  return true;
};

/** [S+][O-] becomes S=O, and an azide or diazo group [X-][N+]#N becomes X=[N+]=[N-]. */
const joinCharges: Edit = ({ atoms }, around) => {
  let changed = false;
  for (const [index, atom] of atoms.entries()) {
    if (atom.charge <= 0) continue;
    for (const bond of around[index]) {
      const partner = atoms[otherEnd(bond, index)];
      if (atom.charge <= 0 || partner.charge >= 0 || bond.order !== 1 || bond.aromatic) continue;
      const triple = atom.element === N && around[index].find(({ order }) => order === 3);
      if (OXO_ELEMENTS.includes(atom.element)) atom.charge--;
      else if (triple && atoms[otherEnd(triple, index)].element === N) {
        triple.order--;
        atoms[otherEnd(triple, index)].charge--;
      } else continue;
      partner.charge++;
      bond.order++;
      changed = true;
    }
  }
  return changed;
};

/** Takes protons from cations and gives them to anions, but for pairs such as a nitro group's. */
const neutralize: Edit = ({ atoms }, around) => {
  if (atoms.every(({ charge }) => charge === 0)) return false;
  const wanted = atoms.map(({ element, charge, hydrogens }) => {
    const isOnium = charge > 0 && (outerElectrons({ element, charge: 0 }) ?? 0) > 4;
    return isOnium ? Math.max(0, charge - hydrogens) : charge;
  });
  for (const [index, atom] of atoms.entries()) {
    const hasLonePair = (outerElectrons(atom) ?? 0) > orderSum(around[index]) + atom.hydrogens + 1;
    const isUsual = spareValence({ ...atom, charge: 0 }, orderSum(around[index])) >= -atom.charge;
    if (atom.charge < 0 && hasLonePair && isUsual && orderSum(around[index]) < 4) wanted[index] = 0;
  }
  // A cation that is left keeps its anions, or makes one of a hydroxyl: that is a protonated N-oxide.
  for (const index of atoms.keys()) {
    if (wanted[index] <= 0) continue;
    const isOxide = (atom: number): boolean =>
      atoms[index].element !== C && atoms[atom].element === O && atoms[atom].hydrogens === 1;
    const partners = around[index]
      .map((bond) => otherEnd(bond, index))
      .filter((atom) => atoms[atom].charge < 0 || isOxide(atom))
      .sort((a, b) => atoms[b].element - atoms[a].element || atoms[a].charge - atoms[b].charge);
    for (const atom of partners.slice(0, wanted[index])) wanted[atom] = Math.min(-1, atoms[atom].charge);
  }
  const changed = atoms.some(({ charge }, index) => charge !== wanted[index]);
  for (const [index, atom] of atoms.entries()) {
    atom.hydrogens += wanted[index] - atom.charge;
    atom.charge = wanted[index];
  }
  return changed;
};

/** An amine inverts and a phosphate's proton moves, though a 3D structure shows each one way. */
const dropFleetingStereo: Edit = ({ atoms }, around) => {
  const fleeting = atoms.filter(({ element, clockwise }, index) => {
    if (clockwise === undefined) return false;
    const ends = around[index].map((bond) => otherEnd(bond, index));
    if (element === N) return ends.length < 4;
    return element !== C && ends.filter((end) => atoms[end].element === O && around[end].length === 1).length > 1;
  });
  for (const atom of fleeting) atom.clockwise = undefined;
  return fleeting.length > 0;
};

export function normalize(table: ConnectionTable): boolean {
  let changed = false;
  let around = bondsByAtom(table);
  for (const edit of [foldHydrogens, disconnectMetals, joinCharges, neutralize, dropFleetingStereo]) {
    if (!edit(table, around)) continue;
    changed = true;
    around = bondsByAtom(table);
  }
  return changed;
}
