import { atomicNumber, isElement } from "../../engine/graph/elements.js";
import { sizeFault } from "../../engine/graph/geometry.js";
import type { Molecule } from "../../engine/graph/molecule.js";
import { quoted } from "../refusals.js";
import type { Fault } from "../tables/row.js";

/** One record of a file of structures. It has either `molecule` or `fault`. */
export interface MoleculeRecord {
  /** Its title, or "molecule-3" for a third record that has none. */
  id: string;
  /** Where the record starts, or where its fault is. */
  line: number;
  molecule?: Molecule;
  values: Record<string, string>;
  fault?: string;
  untitled?: boolean;
  /** The file gave no bonds, so they come from distances. */
  inferred?: boolean;
}

/** Takes a file line by line, and gives a record whenever one ends. */
export interface RecordScanner {
  push(text: string, line: number): MoleculeRecord | undefined;
  end(): MoleculeRecord | undefined;
}

/** What is wrong with a record; `at` counts its lines from 0. */
export class RecordFault extends Error {
  constructor(
    readonly at: number,
    detail: string,
  ) {
    super(detail);
  }
}

/** Lets `fill` complete a record, and keeps a RecordFault as the record's fault. */
export function parseRecord(id: string, line: number, fill: (record: MoleculeRecord) => void): MoleculeRecord {
  const record: MoleculeRecord = { id, line, values: {} };
  try {
    fill(record);
    return record;
  } catch (error) {
    if (!(error instanceof RecordFault)) throw error;
    return { ...record, molecule: undefined, line: line + error.at, fault: error.message };
  }
}

/** As `sizeFault`, for a record whose atoms are counted on line `at`. */
export function checkSize(at: number, positions: Float32Array, reach?: number): void {
  const fault = sizeFault(positions, reach);
  if (fault) throw new RecordFault(at, fault);
}

export const fieldsOf = (text: string): string[] => text.trim().split(/\s+/);

/** Rewrites Mathematica's and Fortran's exponents, 2.5*^-6 and 2.5D-06. */
export const plainExponent = (text: string): string =>
  text.replace(/^([-+]?\d*\.\d*|[-+]?\d+(?=\*))(?:\*\^|[dD])([-+]?\d+)$/, "$1e$2");

export function readCoordinate(text: string | undefined, at: number): number {
  let value = text?.trim() ? Number(text) : Number.NaN;
  if (Number.isNaN(value) && text?.trim()) value = Number(plainExponent(text));
  if (Number.isFinite(Math.fround(value))) return value;
  throw new RecordFault(
    at,
    `${quoted(text?.trim() ?? "")} is not a coordinate. Give each atom x, y and z, and check the atom count.`,
  );
}

export function readElement(text: string | undefined, at: number): number {
  const number = atomicNumber(text ?? "") ?? Number(text);
  if (isElement(number)) return number;
  throw new RecordFault(at, `${quoted(text?.trim() ?? "")} is not an element. Write a symbol such as C or Cl.`);
}

/** A record, and the file it came from. Records of arrays have no line. */
export interface Entry extends Omit<MoleculeRecord, "line"> {
  file: string;
  line?: number;
  /** The molecule of the base whose place it takes. */
  replaced?: Entry;
  /** Of a row of a table: what is wrong with it. */
  rowFault?: Fault;
  /** Of a row of a table: its canonical SMILES, and how many fragments were left out of that. */
  parent?: { smiles: string; droppedFragments: number };
}
