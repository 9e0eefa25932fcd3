// XYZ frames: an atom count, a comment and the atoms. Extended XYZ and QM9 keep properties in the comment.
import { bondReach, inferBonds } from "../../engine/graph/geometry.js";
import { counted, quoted } from "../refusals.js";
import { QM9_COLUMNS } from "./qm9.js";
import {
  checkSize,
  fieldsOf,
  type MoleculeRecord,
  parseRecord,
  plainExponent,
  RecordFault,
  type RecordScanner,
  readCoordinate,
  readElement,
} from "./record.js";

/** A name is tried only from its start, and a brace only up to the next, which keeps the time linear. */
const PAIR = /(?<![^\s="])([^\s="]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|\{([^{}]*)\}|(\S+))/g;
/** One word of atoms, bonds, branches and ring numbers. "N=3" is a pair. */
const SMILES = /^(?![A-Za-z]+=[-\d.]+$)(?:Cl|Br|[BCNOPSFIbcnops*]|\[[^\]=]+\]|[-=#:/\\().%\d])+$/;
const TITLE_KEYS = ["id", "name", "title", "mol_id"];
/** Frequencies, SMILES and InChI follow the atoms in QM9's files. */
const QM9_TRAILER = 3;

export const isAtomCount = (text: string): boolean => /^\s*\d+\s*$/.test(text);

interface Comment {
  title: string;
  values: Record<string, string>;
  /** Where an atom's line has its element and its x. */
  columns: { element: number; x: number };
  trailer: number;
  /** It has a cell that repeats. */
  isPeriodic?: boolean;
}

/** From a description such as "species:S:1:pos:R:3". */
function atomColumns(description: string): Comment["columns"] {
  const parts = description.toLowerCase().split(":");
  const starts = new Map<string, number>();
  for (let i = 0, column = 0; i + 2 < parts.length; column += Number(parts[i + 2]), i += 3)
    starts.set(parts[i], column);
  return {
    element: starts.get("species") ?? starts.get("z") ?? 0,
    x: starts.get("pos") ?? starts.get("positions") ?? 1,
  };
}

function readComment(text: string): Comment {
  const comment: Comment = { title: "", values: {}, columns: { element: 0, x: 1 }, trailer: 0 };
  const [tag, index, ...numbers] = fieldsOf(text);
  if (tag === "gdb" && numbers.length === QM9_COLUMNS.length) {
    const values = Object.fromEntries(QM9_COLUMNS.map((name, i) => [name, plainExponent(numbers[i])]));
    return { ...comment, title: `gdb_${index}`, values, trailer: QM9_TRAILER };
  }
  const smiles = SMILES.test(tag) && tag.includes("=") && !tag.endsWith("=") ? tag : "";
  const rest = text.trimStart().slice(smiles.length);
  let pbc: string | undefined;
  let hasLattice = false;
  for (const [, name, inQuotes, inBraces, bare] of rest.matchAll(PAIR)) {
    const key = name.toLowerCase();
    const value = inQuotes ?? inBraces ?? bare;
    if (key === "properties") comment.columns = atomColumns(value);
    else if (TITLE_KEYS.includes(key) && !comment.title) comment.title = value.trim();
    else if (key === "pbc") pbc = value;
    else if (key === "lattice") hasLattice = /[1-9]/.test(value);
    else comment.values[name] = plainExponent(value);
  }
  // As in ASE, a cell repeats unless `pbc` says that it does not.
  comment.isPeriodic = hasLattice && (pbc === undefined || /[t1]/i.test(pbc));
  comment.title ||= (smiles + rest.replace(PAIR, "")).trim();
  return comment;
}

function readFrame(lines: string[], line: number): MoleculeRecord {
  const { title, values, columns, trailer, isPeriodic } = readComment(lines[1] ?? "");
  return parseRecord(title, line, (record) => {
    record.values = values;
    if (isPeriodic) {
      throw new RecordFault(
        1,
        'It has a periodic cell (Lattice), and only molecules can be read. If it is one molecule in a box, write pbc="F F F".',
      );
    }
    const atoms = Number(lines[0]);
    if (!(atoms > 0)) throw new RecordFault(0, "It has no atoms. Give it a structure.");
    while (lines.at(-1)?.trim() === "") lines.pop();
    if (lines.length < 2 + atoms) {
      throw new RecordFault(
        0,
        `The record ends before its ${counted(atoms, "atom")}. Restore the rest, or correct the count.`,
      );
    }
    const extra = lines.findIndex((text, at) => at >= 2 + atoms + trailer && text.trim());
    if (extra >= 0) {
      throw new RecordFault(
        extra,
        `${quoted(lines[extra].trim())} is beyond its ${counted(atoms, "atom")}. Correct the count.`,
      );
    }
    const elements = new Uint8Array(atoms);
    const positions = new Float32Array(3 * atoms);
    for (let atom = 0, at = 2; atom < atoms; atom++, at++) {
      const fields = fieldsOf(lines[at]);
      elements[atom] = readElement(fields[columns.element], at);
      for (let k = 0; k < 3; k++) positions[3 * atom + k] = readCoordinate(fields[columns.x + k], at);
    }
    checkSize(0, positions, bondReach(elements));
    record.molecule = { elements, positions, bonds: inferBonds(elements, positions) };
    record.inferred = true;
  });
}

/** A frame runs to the next atom count, so that a wrong count spoils only its own frame. */
export class XyzScanner implements RecordScanner {
  private lines: string[] = [];
  private first = 1;

  push(text: string, line: number): MoleculeRecord | undefined {
    const ended = this.lines.length > 1 && isAtomCount(text) ? this.end() : undefined;
    if (this.lines.length === 0) this.first = line;
    if (this.lines.length > 0 || text.trim()) this.lines.push(text);
    return ended;
  }

  end(): MoleculeRecord | undefined {
    const { lines } = this;
    this.lines = [];
    return lines.length > 0 ? readFrame(lines, this.first) : undefined;
  }
}
