// From a SMILES or a record to its standard form. The libraries are loaded when the first molecule is met.
import type { Molecule } from "../graph/molecule.js";
import { type Atom, bondsByAtom, C, type ConnectionTable, fragmentsOf, H, N, subtable } from "./connection-table.js";
import { COUNTER_IONS } from "./counter-ions.js";
import { descriptorsOf, type Ocl } from "./descriptors.js";
import { featureCodes } from "./features.js";
import { molfileOf } from "./molfile.js";
import { normalize } from "./normalize.js";
import { type Parsed, Rdkit, Refusal, type Written } from "./rdkit.js";
import { recordTable } from "./record-table.js";
import { constitutionKey } from "./scaffold.js";
import { MOST_ATOMS, MOST_RINGS, plainSmiles, smilesFault } from "./smiles-text.js";
import { atomCount, DESCRIPTORS, type StandardMolecule } from "./standard-molecule.js";

/** A molecule with more atoms or rings than this is given a time limit, since some cages would take years. */
const SURELY_QUICK = { atoms: 150, rings: 10 };
const SECONDS = 5;
/** How many placings of aromatic nitrogens' hydrogens are tried. */
const MOST_PLACINGS = 64;
const WEIGHT = DESCRIPTORS.indexOf("weight");

const timeLimit = (atoms: number, rings: number): number | undefined =>
  atoms > SURELY_QUICK.atoms || rings > SURELY_QUICK.rings ? SECONDS : undefined;
const bySmiles = (a: StandardMolecule, b: StandardMolecule): number =>
  Number(a.smiles > b.smiles) - Number(a.smiles < b.smiles);

/** The fragments that may be the parent: those with carbon, if any has. */
function candidatesOf(table: ConnectionTable, fragments: number[][]): number[][] {
  const organic = fragments.filter((atoms) => atoms.some((atom) => table.atoms[atom].element === C));
  return organic.length > 0 ? organic : fragments;
}

/** Aromatic bonds do not say which nitrogen is like pyrrole's. These are the ways to give one a hydrogen. */
function withOneMoreHydrogen(table: ConnectionTable): ConnectionTable[] {
  const { atoms, bonds } = table;
  const around = bondsByAtom(table);
  const hydrogen: Atom = { element: H, charge: 0, hydrogens: 0, radicals: 0, aromatic: false, given: -1 };
  const last = atoms[atoms.length - 1].given < 0 ? bonds[bonds.length - 1].from : -1;
  return [...atoms.keys()]
    .filter((atom) => atom > last && atoms[atom].element === N && atoms[atom].aromatic && around[atom].length === 2)
    .map((from) => ({
      atoms: [...atoms, hydrogen],
      bonds: [...bonds, { from, to: atoms.length, order: 1, aromatic: false }],
    }));
}

export class Toolkit {
  private counterIons?: Set<string>;

  constructor(
    private readonly rdkit: Rdkit,
    private readonly ocl: Ocl,
  ) {}

  get broken(): boolean {
    return this.rdkit.broken;
  }

  /** The standard form, or what is wrong with a SMILES. A record without one always has a form. */
  standardize(given: string | Molecule): StandardMolecule | string {
    if (this.broken) throw new Error("The chemistry toolkit has stopped. Call openToolkit() before each molecule.");
    if (typeof given === "string") return this.fromSmiles(given);
    return given.smiles === undefined ? this.fromRecord(given) : this.fromSmiles(given.smiles);
  }

  /** Of a sanitized form, with its stereo as the order of neighbours. */
  tableOf({ smiles }: StandardMolecule): ConnectionTable | undefined {
    const table = this.rdkit.attempt(() => this.rdkit.read("smiles", smiles, (parsed) => parsed.table));
    return table instanceof Refusal ? undefined : table;
  }

  /** Each atom's x and y in a flat picture. */
  pointsOf({ smiles, sanitized }: StandardMolecule): number[][] | undefined {
    const points = smiles ? this.rdkit.attempt(() => this.rdkit.layOut(smiles, sanitized), SECONDS) : undefined;
    return points instanceof Refusal ? undefined : points;
  }

  private fromSmiles(smiles: string): StandardMolecule | string {
    const plain = plainSmiles(smiles);
    if (typeof plain === "string") return plain;
    const form = this.rdkit.attempt(
      () => this.rdkit.read("smiles", plain.text, (parsed) => this.faultOf(parsed.table) ?? this.parentOf(parsed)),
      timeLimit(plain.atoms, plain.rings),
    );
    if (form instanceof Refusal) return smilesFault(plain.text, form.log);
    return form ?? "It is too intricate for the chemistry toolkit, which gave up on it. Give a part of it.";
  }

  private faultOf({ atoms }: ConnectionTable): string | undefined {
    const unknown = atoms.findIndex(({ element }) => element === 0);
    if (atoms.length === 0) return "It has no atoms. Give a SMILES, such as CCO.";
    return unknown < 0 ? undefined : `Atom ${unknown + 1} is no element. Write the group that it stands for.`;
  }

  private fromRecord(molecule: Molecule): StandardMolecule {
    const table = recordTable(molecule);
    const around = bondsByAtom(table);
    const heavy = table.atoms.filter(({ element }, atom) => element !== H || around[atom].length !== 1).length;
    const rings = table.bonds.length - table.atoms.length + fragmentsOf(table).length;
    const fits = heavy <= MOST_ATOMS && rings <= MOST_RINGS;
    const work = (): StandardMolecule => this.sanitizedRecord(table, molecule) ?? this.recordAsItIs(table, true);
    const form = fits ? this.rdkit.attempt(work, timeLimit(heavy, rings)) : undefined;
    return form ?? this.recordAsItIs(recordTable(molecule), false);
  }

  private sanitizedRecord(table: ConnectionTable, molecule: Molecule): StandardMolecule | undefined {
    const read = (placing: ConnectionTable): StandardMolecule | Refusal =>
      this.rdkit.read("molfile", molfileOf(placing, molecule), (parsed) => {
        // RDKit has dropped hydrogens, and kept the order of the rest.
        const hydrogens = table.atoms.filter(({ element }) => element === H).values();
        const others = table.atoms.filter(({ element }) => element !== H).values();
        for (const atom of parsed.table.atoms)
          atom.given = (atom.element === H ? hydrogens : others).next().value?.given ?? 0;
        return this.parentOf(parsed);
      });
    for (let placings = [table]; placings.length > 0 && placings.length <= MOST_PLACINGS; ) {
      const results = placings.map(read);
      const forms = results.filter((result): result is StandardMolecule => !(result instanceof Refusal));
      if (forms.length > 0) return forms.sort(bySmiles)[0];
      if (!/kekulize/i.test((results[0] as Refusal).log)) break;
      placings = placings.flatMap(withOneMoreHydrogen);
    }
    return undefined;
  }

  /** Without stereo, and aromatic only where its bonds say so. */
  private recordAsItIs(table: ConnectionTable, withRdkit: boolean): StandardMolecule {
    normalize(table);
    const fragments = fragmentsOf(table);
    const candidates = candidatesOf(table, fragments);
    const largest = candidates.reduce((most, atoms) => (atoms.length > most.length ? atoms : most));
    const forms = (withRdkit ? candidates : [largest]).map((atoms) => {
      const fragment = subtable(table, atoms);
      const written = withRdkit ? this.rdkit.write(fragment) : undefined;
      return this.formOf(fragment, written instanceof Refusal ? undefined : written);
    });
    return { ...this.mainForm(forms), droppedFragments: fragments.length - 1, sanitized: false };
  }

  private parentOf(parsed: Parsed): StandardMolecule | Refusal {
    const { table } = parsed;
    const changed = normalize(table);
    const fragments = fragmentsOf(table);
    if (!changed && fragments.length === 1) return this.parsedForm(parsed);
    const forms: StandardMolecule[] = [];
    for (const atoms of candidatesOf(table, fragments)) {
      const form = this.editedForm(subtable(table, atoms));
      if (form instanceof Refusal) return form;
      forms.push(form);
    }
    return { ...this.mainForm(forms), droppedFragments: fragments.length - 1 };
  }

  /** An edit can change aromaticity and stereo, so RDKit reads the result afresh. */
  private editedForm(table: ConnectionTable): StandardMolecule | Refusal {
    const written = this.rdkit.write(table);
    if (written instanceof Refusal) return written;
    return this.rdkit.read("smiles", written.smiles, (parsed) => {
      for (const [place, atom] of parsed.table.atoms.entries()) atom.given = table.atoms[written.order[place]].given;
      return this.parsedForm(parsed);
    });
  }

  private parsedForm({ table, write, cipLabels }: Parsed): StandardMolecule {
    const { atoms, bonds } = table;
    const written = write();
    const unlabeled = atoms.some(({ clockwise, cip }) => clockwise !== undefined && !cip);
    if (unlabeled && !timeLimit(atoms.length, bonds.length - atoms.length + 1)) {
      for (const [atom, label] of cipLabels()) atoms[atom].cip ??= label.slice(1, -1);
    }
    return this.formOf(table, written);
  }

  private formOf(fragment: ConnectionTable, written?: Written): StandardMolecule {
    const table = written ? subtable(fragment, written.order) : fragment;
    const { atoms, bonds } = table;
    for (const bond of bonds) if (bond.from > bond.to) Object.assign(bond, { from: bond.to, to: bond.from });
    bonds.sort((a, b) => a.from - b.from || a.to - b.to);
    const codes = featureCodes(table);
    return {
      smiles: written?.smiles ?? "",
      ...codes,
      bonds: Int32Array.from(bonds.flatMap(({ from, to, order }) => [from, to, Math.min(order, 3)])),
      descriptors: descriptorsOf(this.ocl, table, codes, written !== undefined),
      givenAtoms: Int32Array.from(atoms, ({ given }) => given),
      droppedFragments: 0,
      sanitized: true,
    };
  }

  /** The largest that is no common counter-ion or solvent; then the heaviest, and then the first by its SMILES. */
  private mainForm(forms: StandardMolecule[]): StandardMolecule {
    if (forms.length === 1) return forms[0];
    this.counterIons ??= new Set(
      Object.values(COUNTER_IONS).map((smiles) => constitutionKey(this.fromSmiles(smiles) as StandardMolecule)),
    );
    const common = new Set(forms.filter((form) => this.counterIons?.has(constitutionKey(form))));
    return forms.sort(
      (a, b) =>
        Number(common.has(a)) - Number(common.has(b)) ||
        atomCount(b) - atomCount(a) ||
        b.descriptors[WEIGHT] - a.descriptors[WEIGHT] ||
        bySmiles(a, b),
    )[0];
  }
}

let opening: Promise<Toolkit> | undefined;
let opened: Toolkit | undefined;

/** This thread's toolkit. A molecule can break it, and it is then replaced, so ask again before each one. */
export function openToolkit(): Promise<Toolkit> {
  if (!opening || opened?.broken) {
    opened = undefined;
    opening = Promise.all([Rdkit.load(), import("openchemlib")]).then(([rdkit, ocl]) => {
      opened = new Toolkit(rdkit, ocl);
      return opened;
    });
  }
  return opening;
}
