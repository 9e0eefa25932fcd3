// DGL's two QM9 files: every molecule's atoms end to end, with a count for each molecule.

import { isElement } from "../../engine/graph/elements.js";
import { inferBonds } from "../../engine/graph/geometry.js";
import { sum } from "../../spec/sums.js";
import type { Archive } from "../archives/archive.js";
import { openNpy, readNpy, shapeOf, widthOf } from "../arrays/npy.js";
import { refusal } from "../refusals.js";
import { ENERGIES, QM9_COLUMNS } from "./qm9.js";
import type { Entry } from "./record.js";

const EDGE_TARGETS = [...QM9_COLUMNS.slice(3), ...ENERGIES.map((name) => `${name}_atom`), "A", "B", "C"];
const ATOM_WIDTH = 11;
const ATOMIC_NUMBER = 5;
const BOND_TYPES = 4;
/** In eV. Methane's total energy, the smallest, is -1101. */
const MOST_BINDING = 200;

function read(archive: Archive, name: string, rows?: number, width = 1): Float64Array {
  const refuse = (fault: string): Error =>
    refusal("invalid-array", { file: archive.file.name, detail: `${fault} Upload the file as DGL publishes it.` });
  const file = archive.find(`${name}.npy`);
  if (!file) throw refuse(`It has no array "${name}".`);
  const array = openNpy(file);
  if (widthOf(array) !== width || (rows !== undefined && array.shape[0] !== rows)) {
    throw refuse(`"${name}" has shape ${shapeOf(array)}, and should have (${rows ?? array.shape[0]}, ${width}).`);
  }
  const values = readNpy(array);
  const wrong = rows === undefined ? values.find((count) => !Number.isInteger(count) || count < 0) : undefined;
  if (wrong !== undefined) throw refuse(`"${name}" holds ${wrong}, which is not a count.`);
  return values;
}

/** An entry for each count, with its atoms and as yet no bonds. */
function atomEntries(archive: Archive, counts: Float64Array, numbers: Float64Array, places: Float64Array): Entry[] {
  let start = 0;
  return Array.from(counts, (count, m): Entry => {
    const entry = { id: `molecule-${m + 1}`, file: archive.file.name, values: {}, untitled: true };
    const elements = numbers.subarray(start, start + count);
    const positions = new Float32Array(places.subarray(3 * start, 3 * (start + count)));
    start += count;
    if (count === 0 || !elements.every(isElement) || !positions.every(Number.isFinite)) {
      return { ...entry, fault: "It needs atoms with atomic numbers and finite coordinates. Correct the arrays." };
    }
    return { ...entry, molecule: { elements: new Uint8Array(elements), positions, bonds: new Int32Array() } };
  });
}

function readEdgeLayout(archive: Archive): Entry[] {
  const atomCounts = read(archive, "n_node");
  const edgeCounts = read(archive, "n_edge", atomCounts.length);
  const atoms = sum(atomCounts);
  const edges = sum(edgeCounts);
  const attributes = read(archive, "node_attr", atoms, ATOM_WIDTH);
  const numbers = new Float64Array(atoms).map((_, atom) => attributes[atom * ATOM_WIDTH + ATOMIC_NUMBER]);
  const entries = atomEntries(archive, atomCounts, numbers, read(archive, "node_pos", atoms, 3));
  const src = read(archive, "src", edges);
  const dst = read(archive, "dst", edges);
  const types = read(archive, "edge_attr", edges, BOND_TYPES);
  const targets = read(archive, "targets", entries.length, EDGE_TARGETS.length);
  let edge = 0;
  for (const [m, entry] of entries.entries()) {
    for (const [i, name] of EDGE_TARGETS.entries()) entry.values[name] = String(targets[m * EDGE_TARGETS.length + i]);
    const bonds = new Map<number, number[]>();
    for (const end = edge + edgeCounts[m]; edge < end; edge++) {
      const a = Math.min(src[edge], dst[edge]);
      const b = Math.max(src[edge], dst[edge]);
      const order = types.subarray(BOND_TYPES * edge, BOND_TYPES * (edge + 1)).indexOf(1) + 1;
      const joins = Number.isInteger(a) && Number.isInteger(b) && a >= 0 && a < b && b < atomCounts[m];
      if (joins && order > 0) bonds.set(a * atomCounts[m] + b, [a, b, order]);
      else entry.fault ??= `Edge ${edge} must have a bond type and join two of its atoms, counted from 0. Correct it.`;
    }
    if (entry.fault) entry.molecule = undefined;
    if (entry.molecule) entry.molecule.bonds = Int32Array.from([...bonds.values()].flat());
  }
  return entries;
}

function readBondlessLayout(archive: Archive, warnings: string[]): Entry[] {
  const counts = read(archive, "N");
  const entries = atomEntries(archive, counts, read(archive, "Z", sum(counts)), read(archive, "R", sum(counts), 3));
  for (const name of QM9_COLUMNS.filter((column) => archive.find(`${column}.npy`))) {
    const values = read(archive, name, entries.length);
    const isAtomisation = ENERGIES.includes(name) && values.every((value) => value < 0 && value > -MOST_BINDING);
    for (const column of isAtomisation ? [name, `${name}_atom`] : [name]) {
      for (const [m, entry] of entries.entries()) entry.values[column] = String(values[m]);
    }
    if (isAtomisation && name === "U0") {
      warnings.push(
        `${archive.file.name}: U0, U, H and G hold atomisation energies, so U0_atom and its kin repeat them.`,
      );
    }
  }
  for (const entry of entries) {
    if (entry.molecule) entry.molecule.bonds = inferBonds(entry.molecule.elements, entry.molecule.positions);
    entry.inferred = true;
  }
  return entries;
}

/** The molecules of qm9_edge.npz or qm9_eV.npz, if the archive is laid out as either. */
export function readNpzEntries(archive: Archive, warnings: string[]): Entry[] | undefined {
  if (archive.find("n_node.npy") && archive.find("node_pos.npy")) return readEdgeLayout(archive);
  return archive.find("Z.npy") && archive.find("R.npy") ? readBondlessLayout(archive, warnings) : undefined;
}
