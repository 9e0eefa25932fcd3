// Hands a record to RDKit, which reads stereo from a molfile's wedges and coordinates.
import { elementSymbol } from "../graph/elements.js";
import { AROMATIC, type Molecule, WEDGE } from "../graph/molecule.js";
import { type Bond, bondsByAtom, C, type ConnectionTable, N, orderSum } from "./connection-table.js";

/** In ångström. */
const FLAT = 1e-3;

const block = (name: string, lines: string[]): string[] =>
  lines.length > 0 ? [`BEGIN ${name}`, ...lines, `END ${name}`] : [];

/** In V3000. An atom past the record's last lies at the origin. */
export function molfileOf(table: ConnectionTable, { positions, wedges }: Molecule): string {
  const around = bondsByAtom(table);
  const solid = positions.some((value, i) => i % 3 === 2 && Math.abs(value - positions[2]) > FLAT);
  const atomLines = table.atoms.map(({ element, charge, radicals }, atom) => {
    const point = [0, 1, 2].map((axis) => (positions[3 * atom + axis] ?? 0).toFixed(4)).join(" ");
    const valence = orderSum(around[atom]) + table.atoms[atom].hydrogens;
    const radical = radicals > 0 && !table.atoms[atom].aromatic ? ` VAL=${valence || -1}` : "";
    return `${atom + 1} ${elementSymbol(element)} ${point} 0${charge ? ` CHG=${charge}` : ""}${radical}`;
  });
  // A wedge at a flat atom marks a hindered axis, which no SMILES can say.
  const isFlat = (atom: number): boolean =>
    [C, N].includes(table.atoms[atom].element) && around[atom].some(({ order, aromatic }) => order > 1 || aromatic);
  const shows = (wedge: number, { from, order }: Bond): boolean =>
    wedge === WEDGE.either || (wedge > 0 && !solid && order === 1 && !isFlat(from));
  const bondLines = table.bonds.map((bond, index) => {
    const wedge = wedges?.[index] ?? 0;
    const ends = `${bond.from + 1} ${bond.to + 1}`;
    return `${index + 1} ${bond.aromatic ? AROMATIC : bond.order} ${ends}${shows(wedge, bond) ? ` CFG=${wedge}` : ""}`;
  });
  const counts = `COUNTS ${atomLines.length} ${bondLines.length} 0 0 0`;
  const lines = block("CTAB", [counts, ...block("ATOM", atomLines), ...block("BOND", bondLines)]);
  const header = `\n${(solid ? "3D" : "2D").padStart(22)}\n\n  0  0  0  0  0  0  0  0  0  0999 V3000`;
  return `${header}\nM  V30 ${lines.join("\nM  V30 ")}\nM  END\n`;
}
