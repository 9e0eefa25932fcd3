import { elementSymbol } from "../../engine/graph/elements.js";
import { shapeFault } from "../../engine/graph/geometry.js";
import { type Molecule, SOURCES } from "../../engine/graph/molecule.js";
import type { ArrayType } from "../../engine/storage/arrays.js";
import type { MoleculesReport } from "../../spec/report.js";
import { listed } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import type { StoredStructures } from "../store/manifest.js";
import type { Entry } from "./record.js";

export function bondlessWarnings(entries: Entry[]): string[] {
  const bondless = entries.filter(
    ({ molecule }) => molecule?.bonds.length === 0 && molecule.elements.length > 1 && !molecule.smiles,
  );
  if (bondless.length === 0) return [];
  return [
    `There are several atoms and no bonds in ${listed(bondless.map(({ id }) => id))}. Unless they are separate ions ` +
      "or atoms, list the bonds, or give 3D coordinates in ångström.",
  ];
}

/** One array for all the molecules, in which zeros stand for those without; none if no molecule has any. */
function writeOptional<Values extends Int32Array | Uint8Array>(
  draft: Draft,
  molecules: Molecule[],
  name: "charges" | "radicals" | "wedges",
  type: ArrayType<Values>,
): Partial<StoredStructures> {
  if (!molecules.some((molecule) => molecule[name]?.some(Boolean))) return {};
  const writer = draft.writer(name, type);
  for (const { elements, bonds, [name]: values } of molecules) {
    const length = name === "wedges" ? bonds.length / 3 : elements.length;
    for (let i = 0; i < length; i++) writer.push(values?.[i] ?? 0);
  }
  return { [name]: writer.finish() };
}

function writeSmiles(draft: Draft, molecules: Molecule[]): Partial<StoredStructures> {
  if (!molecules.some(({ smiles }) => smiles)) return {};
  const starts = draft.writer<Float64Array>("smiles-starts", Float64Array);
  const bytes = draft.writer<Uint8Array>("smiles", Uint8Array);
  starts.push(0);
  for (const { smiles = "" } of molecules) {
    bytes.append(Buffer.from(smiles));
    starts.push(bytes.length);
  }
  return { smilesStarts: starts.finish(), smiles: bytes.finish() };
}

function writeSources(draft: Draft, molecules: Molecule[]): Partial<StoredStructures> {
  if (!molecules.some(({ source }) => source)) return {};
  const writer = draft.writer<Uint8Array>("sources", Uint8Array);
  for (const { source } of molecules) writer.push(SOURCES.indexOf(source));
  return { sources: writer.finish() };
}

/** Stores the atoms and bonds of the entries, end to end. */
export function writeStructures(draft: Draft, entries: Entry[]): { stored: StoredStructures; report: MoleculesReport } {
  const atomStarts = draft.writer<Float64Array>("atom-starts", Float64Array);
  const bondStarts = draft.writer<Float64Array>("bond-starts", Float64Array);
  const elements = draft.writer<Uint8Array>("elements", Uint8Array);
  const positions = draft.writer<Float32Array>("positions", Float32Array);
  const bonds = draft.writer<Int32Array>("bonds", Int32Array);
  const report: MoleculesReport = {
    atoms: 0,
    bonds: 0,
    mostAtoms: 0,
    elements: [],
    inferredBonds: 0,
    withoutGeometry: 0,
  };
  const seen = new Set<number>();
  atomStarts.push(0);
  bondStarts.push(0);
  for (const { id, molecule, inferred } of entries) {
    if (!molecule) continue;
    elements.append(molecule.elements);
    positions.append(molecule.positions);
    bonds.append(molecule.bonds);
    report.atoms = elements.length;
    report.bonds = bonds.length / 3;
    atomStarts.push(report.atoms);
    bondStarts.push(report.bonds);
    for (const element of molecule.elements) seen.add(element);
    report.mostAtoms = Math.max(report.mostAtoms, molecule.elements.length);
    if (inferred) report.inferredBonds++;
    if (molecule.source === "generated") report.generated = (report.generated ?? 0) + 1;
    const fault = shapeFault(molecule);
    if (fault && report.withoutGeometry++ === 0) report.firstWithoutGeometry = `${id}: ${fault}`;
  }
  report.elements = [...seen].sort((a, b) => a - b).map(elementSymbol);
  const molecules = entries.flatMap(({ molecule }) => molecule ?? []);
  const stored = {
    atomStarts: atomStarts.finish(),
    bondStarts: bondStarts.finish(),
    elements: elements.finish(),
    positions: positions.finish(),
    bonds: bonds.finish(),
    ...writeOptional<Int32Array>(draft, molecules, "charges", Int32Array),
    ...writeOptional<Uint8Array>(draft, molecules, "radicals", Uint8Array),
    ...writeOptional<Uint8Array>(draft, molecules, "wedges", Uint8Array),
    ...writeSmiles(draft, molecules),
    ...writeSources(draft, molecules),
  };
  return { stored, report };
}
