// The part of a target that is a sum over atoms, as most of a total energy is. It is fitted and added in float64.
import { Spread } from "../../graph/columns/spread.js";
import type { MoleculeAt } from "../../graph/stored-molecules.js";
import type { TargetMatrix } from "../../targets/target-matrix.js";

/** Offsets are kept where they leave at most this share of the variance. */
const UNEXPLAINED = 0.1;
/** A column that the earlier ones span to within this share of its square is left out. */
const DEPENDENT = 1e-10;

/** By atomic number: what one atom adds. */
export type Offsets = Record<number, number>;

export function offsetOf(offsets: Offsets | null, elements: Uint8Array): number {
  let total = 0;
  if (offsets) for (let a = 0; a < elements.length; a++) total += offsets[elements[a]] ?? 0;
  return total;
}

/** Gauss–Jordan on the normal equations, whose rows end in the right-hand side. */
function solve(rows: Float64Array[]): number[] {
  const size = rows.length;
  const squares = rows.map((row, i) => row[i]);
  const used = rows.map((pivot, i) => {
    if (pivot[i] <= DEPENDENT * squares[i]) return false;
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i] / pivot[i];
      for (let j = i; j <= size; j++) row[j] -= factor * pivot[j];
    }
    return true;
  });
  return rows.map((row, i) => (used[i] ? row[size] / row[i] : 0));
}

/** For each target, least squares on the training molecules' counts of `elements`; null where that explains too little. */
export function fitOffsets(
  { names, values }: TargetMatrix,
  moleculeAt: MoleculeAt,
  trainRows: Int32Array,
  elements: number[],
): (Offsets | null)[] {
  // The last column is a constant, which the head's mean takes over.
  const size = elements.length + 1;
  const columns = new Uint8Array(256);
  for (const [column, element] of elements.entries()) columns[element] = column;
  const counts = new Float64Array(trainRows.length * size);
  trainRows.forEach((row, i) => {
    for (const element of moleculeAt(row).elements) counts[i * size + columns[element]]++;
    counts[(i + 1) * size - 1] = 1;
  });

  return names.map((_, t) => {
    const equations = Array.from({ length: size }, () => new Float64Array(size + 1));
    const before = new Spread();
    const after = new Spread();
    trainRows.forEach((row, i) => {
      const value = values[row * names.length + t];
      if (Number.isNaN(value)) return;
      before.add(value);
      for (let a = 0; a < size; a++) {
        const count = counts[i * size + a];
        for (let b = 0; count > 0 && b < size; b++) equations[a][b] += count * counts[i * size + b];
        equations[a][size] += count * value;
      }
    });
    // So few molecules would be fitted by chance.
    if (before.count < 2 * size || before.squares === 0) return null;
    const weights = solve(equations);
    trainRows.forEach((row, i) => {
      let rest = values[row * names.length + t];
      for (let a = 0; a < size; a++) rest -= weights[a] * counts[i * size + a];
      if (!Number.isNaN(rest)) after.add(rest);
    });
    if (after.squares / (after.count - size) > (UNEXPLAINED * before.squares) / (before.count - 1)) return null;
    return Object.fromEntries(elements.map((element, column) => [element, weights[column]]));
  });
}
