import { elementSymbol } from "../../engine/graph/elements.js";
import { geometryFault } from "../../engine/graph/geometry.js";
import type { MoleculesReport } from "../../spec/report.js";
import { listed } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import type { StoredStructures } from "../store/manifest.js";
import type { Entry } from "./record.js";

export function bondlessWarnings(entries: Entry[]): string[] {
  const bondless = entries.filter(({ molecule }) => molecule?.bonds.length === 0 && molecule.elements.length > 1);
  if (bondless.length === 0) return [];
  return [
    `There are several atoms and no bonds in ${listed(bondless.map(({ id }) => id))}. Unless they are separate ions ` +
      "or atoms, list the bonds, or give 3D coordinates in ångström.",
  ];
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
    const fault = geometryFault(molecule);
    if (fault && report.withoutGeometry++ === 0) report.firstWithoutGeometry = `${id}: ${fault}`;
  }
  report.elements = [...seen].sort((a, b) => a - b).map(elementSymbol);
  const stored = {
    atomStarts: atomStarts.finish(),
    bondStarts: bondStarts.finish(),
    elements: elements.finish(),
    positions: positions.finish(),
    bonds: bonds.finish(),
  };
  return { stored, report };
}
