// MDL's SD files: molfiles in V2000 or V3000, each with its data items, between lines of $$$$.
import { bondReach, geometryFault, inferBonds } from "../../engine/graph/geometry.js";
import { AROMATIC, MOST_CHARGE, type Molecule, WEDGE } from "../../engine/graph/molecule.js";
import { counted, quoted } from "../refusals.js";
import {
  checkSize,
  fieldsOf,
  type MoleculeRecord,
  parseRecord,
  RecordFault,
  type RecordScanner,
  readCoordinate,
  readElement,
} from "./record.js";

const COUNTS_LINE = 3;
const ITEM_HEADER = /^>[^<]*<(.+)>/;
/** V3000's coordination and hydrogen bonds, which count as single. */
const WEAK_BONDS = [9, 10];
/** By V2000's code. 3 is a crossed double bond. */
const WEDGES: Record<number, number> = { 1: WEDGE.up, 3: WEDGE.either, 4: WEDGE.either, 6: WEDGE.down };
/** In a V2000 atom's line, this code is a doublet radical, and 1 to 7 are otherwise the charges +3 to −3. */
const DOUBLET_CODE = 4;

/** From a multiplicity: 2 is a doublet, and 1 and 3 are carbenes. */
const unpairedElectrons = (multiplicity: number): number => [0, 2, 1, 2][multiplicity] ?? 0;

function checkCharge(charge: number, text: string, at: number): number {
  if (Number.isInteger(charge) && Math.abs(charge) <= MOST_CHARGE) return charge;
  throw new RecordFault(at, `${quoted(text.trim())} has no charge from -${MOST_CHARGE} to ${MOST_CHARGE}. Correct it.`);
}

/** Those of them that hold anything. */
function markings(charges: number[], radicals: number[], wedges: number[]): Partial<Molecule> {
  return {
    ...(charges.some(Boolean) && { charges: Int32Array.from(charges) }),
    ...(radicals.some(Boolean) && { radicals: Uint8Array.from(radicals) }),
    ...(wedges.some(Boolean) && { wedges: Uint8Array.from(wedges) }),
  };
}

export const isCountsLine = (text: string): boolean => /^[\s\d]+V[23]000\s*$/i.test(text);

class BondList {
  readonly values: number[] = [];
  readonly wedges: number[] = [];
  private readonly seen = new Set<number>();

  constructor(private readonly atoms: number) {}

  add(a: number, b: number, type: number, wedge: number, text: string, at: number): void {
    const isAtom = (atom: number): boolean => Number.isInteger(atom) && atom >= 0 && atom < this.atoms;
    const fault = (detail: string): Error => new RecordFault(at, `The bond ${quoted(text.trim())} ${detail}`);
    if (!isAtom(a) || !isAtom(b) || a === b)
      throw fault(`must join two of the ${counted(this.atoms, "atom")}. Correct it, or the counts.`);
    const order = WEAK_BONDS.includes(type) ? 1 : type;
    if (![1, 2, 3, AROMATIC].includes(order)) throw fault("has no definite order. Write 1, 2, 3, or 4 for aromatic.");
    const pair = Math.min(a, b) * this.atoms + Math.max(a, b);
    if (this.seen.has(pair)) throw fault("is listed twice. Keep one.");
    this.seen.add(pair);
    this.values.push(a, b, order);
    this.wedges.push(wedge);
  }
}

/** Fields have fixed widths and may touch: "102104" is 102 atoms and 104 bonds. Typed files only have spaces. */
function integers(text: string): number[] {
  const fixed = [0, 3, 6, 9].map((start) => Number(text.slice(start, start + 3)));
  return text[2] >= "0" && !fixed.slice(0, 3).some(Number.isNaN) ? fixed : fieldsOf(text).map(Number);
}

/** Lines such as "M  CHG  2   1   1   3  -1", from `start` on. If there is any, the atoms' own codes do not count. */
function readCharges(lines: string[], start: number, codes: number[]): { charges: number[]; radicals: number[] } {
  const charges = codes.map(() => 0);
  const radicals = codes.map(() => 0);
  let isListed = false;
  for (let at = start; at < lines.length && !/^(M\s+END|>)/.test(lines[at]); at++) {
    if (!/^M\s+(CHG|RAD)/.test(lines[at])) continue;
    isListed = true;
    const [, kind, , ...pairs] = fieldsOf(lines[at]);
    for (let i = 0; i < pairs.length; i += 2) {
      const atom = Number(pairs[i]) - 1;
      if (codes[atom] === undefined)
        throw new RecordFault(at, `${quoted(lines[at].trim())} names no atom from 1 to ${codes.length}. Correct it.`);
      if (kind === "CHG") charges[atom] = checkCharge(Number(pairs[i + 1]), lines[at], at);
      else radicals[atom] = unpairedElectrons(Number(pairs[i + 1]));
    }
  }
  if (isListed) return { charges, radicals };
  return {
    charges: codes.map((code) => (code >= 1 && code <= 7 ? DOUBLET_CODE - code : 0)),
    radicals: codes.map((code) => Number(code === DOUBLET_CODE)),
  };
}

function readV2000(lines: string[], start: number): Molecule {
  const [atoms, bonds] = integers(lines[start] ?? "");
  if (!(Number.isInteger(atoms) && Number.isInteger(bonds) && atoms >= 0 && bonds >= 0)) {
    throw new RecordFault(
      start,
      `${quoted(lines[start] ?? "")} is not a counts line. It must follow three lines of header.`,
    );
  }
  if (start + atoms + bonds >= lines.length) {
    const promised = `${counted(atoms, "atom")} and ${counted(bonds, "bond")}`;
    throw new RecordFault(start, `The record ends before its ${promised}. Restore the rest, or correct the counts.`);
  }
  const elements = new Uint8Array(atoms);
  const positions = new Float32Array(3 * atoms);
  const chargeCodes: number[] = [];
  for (let atom = 0, at = start + 1; atom < atoms; atom++, at++) {
    const text = lines[at];
    const aligned = text[5] === "." && text[15] === "." && text[25] === "." && text[30] === " ";
    const fields = aligned
      ? [text.slice(0, 10), text.slice(10, 20), text.slice(20, 30), text.slice(31, 34)]
      : fieldsOf(text);
    for (let k = 0; k < 3; k++) positions[3 * atom + k] = readCoordinate(fields[k], at);
    // A number here means a bond's line, reached through a wrong count.
    if (Number(fields[3]) > 0) throw new RecordFault(at, `${quoted(text.trim())} is not an atom. Correct the counts.`);
    elements[atom] = readElement(fields[3], at);
    chargeCodes.push(Number(aligned ? fieldsOf(text.slice(31))[2] : fields[5]) || 0);
  }
  const list = new BondList(atoms);
  const end = start + 1 + atoms + bonds;
  for (let at = end - bonds; at < end; at++) {
    const [a, b, type, stereo] = integers(lines[at]);
    list.add(a - 1, b - 1, type, WEDGES[stereo] ?? 0, lines[at], at);
  }
  if (/^\s*-?\d[-\d.\s]+(\s[A-Z][a-z]?[-\d\s]*)?$/.test(lines[end] ?? "")) {
    throw new RecordFault(
      end,
      `${quoted(lines[end].trim())} is beyond the counted atoms and bonds. Correct the counts.`,
    );
  }
  const { charges, radicals } = readCharges(lines, end, chargeCodes);
  return { elements, positions, bonds: Int32Array.from(list.values), ...markings(charges, radicals, list.wedges) };
}

function readV3000(lines: string[], start: number): Molecule {
  const elements: number[] = [];
  const positions: number[] = [];
  const charges: number[] = [];
  const radicals: number[] = [];
  const atoms = new Map<string, number>();
  let list = new BondList(0);
  let block = "";
  let counts = ["0", "0"];
  for (let at = start + 1; lines[at]?.startsWith("M  V30"); at++) {
    let text = lines[at].slice(7).trimEnd();
    while (text.endsWith("-") && at + 1 < lines.length) text = text.slice(0, -1) + lines[++at].slice(7).trimEnd();
    const [first, ...rest] = fieldsOf(text);
    const keyed = (key: string): number =>
      Number(rest.find((field) => field.startsWith(`${key}=`))?.slice(key.length + 1) ?? 0);
    if (first === "END" && rest[0] === "CTAB") break;
    if (first === "COUNTS") counts = rest;
    else if (first === "BEGIN" || first === "END") {
      block = first === "BEGIN" ? rest[0] : "";
      if (block === "BOND") list = new BondList(elements.length);
    } else if (block === "ATOM") {
      atoms.set(first, elements.length);
      elements.push(readElement(rest[0], at));
      for (let k = 1; k <= 3; k++) positions.push(readCoordinate(rest[k], at));
      charges.push(checkCharge(keyed("CHG"), text, at));
      radicals.push(unpairedElectrons(keyed("RAD")));
    } else if (block === "BOND") {
      const wedge = Object.values(WEDGE).find((code) => code === keyed("CFG")) ?? 0;
      list.add(atoms.get(rest[1]) ?? -1, atoms.get(rest[2]) ?? -1, Number(rest[0]), wedge, text, at);
    }
  }
  if (Number(counts[0]) !== elements.length || 3 * Number(counts[1]) !== list.values.length) {
    const found = `${counted(elements.length, "atom")} and ${counted(list.values.length / 3, "bond")}`;
    throw new RecordFault(start, `The record has ${found}, and COUNTS says ${counts[0]} and ${counts[1]}. Correct it.`);
  }
  return {
    elements: Uint8Array.from(elements),
    positions: Float32Array.from(positions),
    bonds: Int32Array.from(list.values),
    ...markings(charges, radicals, list.wedges),
  };
}

/** An empty line ends a value. Some programs leave it out, so "> <name>" ends one too; "> 5 <uM>" does not. */
const continuesValue = (text = ""): boolean => text.trim() !== "" && !/^>\s*<.+>/.test(text);

function readItems(lines: string[], start: number): Record<string, string> {
  const values: Record<string, string> = {};
  for (let at = start + 1; at < lines.length; at++) {
    const name = ITEM_HEADER.exec(lines[at])?.[1].trim();
    if (!name) continue;
    const first = at + 1;
    while (continuesValue(lines[at + 1])) at++;
    values[name] = lines
      .slice(first, at + 1)
      .join("\n")
      .trim();
  }
  return values;
}

function readRecord(lines: string[], line: number): MoleculeRecord {
  // Editors drop a blank title and add blank lines, so the counts line is looked for.
  const found = lines.findIndex(isCountsLine);
  const start = found < 0 ? COUNTS_LINE : found;
  return parseRecord(lines[start - COUNTS_LINE]?.trim() ?? "", line, (record) => {
    record.values = readItems(lines, start);
    record.molecule = (/V3000/i.test(lines[start] ?? "") ? readV3000 : readV2000)(lines, start);
    if (record.molecule.elements.length === 0) throw new RecordFault(start, "It has no atoms. Give it a structure.");
    const second = lines.findIndex((text, at) => at > start && isCountsLine(text));
    if (second >= 0)
      throw new RecordFault(second, "Another molecule starts inside it. Put a line of $$$$ between them.");
    const { elements, positions, bonds } = record.molecule;
    checkSize(start, positions, bonds.length === 0 ? bondReach(elements) : undefined);
    // The ions of a drawn salt may lie close together, so the header's "2D" is believed.
    const header = lines[start - 2]?.slice(20, 22);
    if (header === "2D" || header === "3D") record.molecule.source = header;
    const drawn = header === "2D";
    if (elements.length > 1 && bonds.length === 0 && !drawn && !geometryFault(record.molecule)) {
      record.molecule.bonds = inferBonds(elements, positions);
      record.inferred = true;
    }
  });
}

export class SdfScanner implements RecordScanner {
  private lines: string[] = [];
  private first = 1;

  push(text: string, line: number): MoleculeRecord | undefined {
    if (text.startsWith("$$$$")) return this.end();
    if (this.lines.length === 0) this.first = line;
    this.lines.push(text);
    return undefined;
  }

  end(): MoleculeRecord | undefined {
    const { lines } = this;
    this.lines = [];
    return lines.some((text) => text.trim()) ? readRecord(lines, this.first) : undefined;
  }
}
