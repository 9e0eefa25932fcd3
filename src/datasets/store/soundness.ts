// The last check of every import. Kernels trust a dataset's indices, so a reader's slip must stop here.
import { SPLIT_CODES } from "../../engine/graph/data.js";
import { isElement } from "../../engine/graph/elements.js";
import { AROMATIC } from "../../engine/graph/molecule.js";
import { type ArrayFile, viewArray } from "../../engine/storage/arrays.js";
import { Problem } from "../../spec/problem.js";
import { totalWidth } from "../../spec/sums.js";
import { quoted } from "../refusals.js";
import { readPieces } from "./array-files.js";
import type { StoredColumns, StoredGraph, StoredStrings, StoredStructures } from "./manifest.js";

function demand(holds: boolean, what: string, fault: string): void {
  if (holds) return;
  const advice = "Nothing was stored. Check the files, or send the data in another format, and report this fault.";
  throw new Problem(500, "unsound-dataset", `The import went wrong: ${what} ${fault}. ${advice}`);
}

function checkLength(what: string, { length }: ArrayFile, expected: number): void {
  demand(length === expected, what, `number ${length} and not ${expected}`);
}

/** `spans + 1` whole numbers that rise from 0 to `end`. */
function checkOffsets(what: string, offsets: ArrayFile, spans: number, end: number): void {
  checkLength(what, offsets, spans + 1);
  let previous = 0;
  let most = 0;
  for (const piece of readPieces<Float64Array>(offsets, Float64Array)) {
    let i = 0;
    for (; i < piece.length && piece[i] >= previous && piece[i] <= most && Number.isInteger(piece[i]); i++) {
      previous = piece[i];
      most = end;
    }
    demand(i === piece.length, what, `do not rise from 0 to ${end}`);
  }
  demand(previous === end, what, `end at ${previous} and not at ${end}`);
}

/** `count` integers from `least` to `end`, the latter not included. */
function checkIndices(what: string, indices: ArrayFile, count: number, least: number, end: number): void {
  checkLength(what, indices, count);
  for (const piece of readPieces<Int32Array>(indices, Int32Array)) {
    let i = 0;
    while (i < piece.length && piece[i] >= least && piece[i] < end) i++;
    demand(i === piece.length, what, `hold ${piece[i]}, which is not from ${least} to ${end - 1}`);
  }
}

function checkEach<T extends Uint8Array | Float32Array | Float64Array>(
  what: string,
  pieces: Iterable<T>,
  isValid: (value: number) => boolean,
): void {
  for (const piece of pieces) {
    let i = 0;
    while (i < piece.length && isValid(piece[i])) i++;
    demand(i === piece.length, what, `hold ${piece[i]}`);
  }
}

/** NaN is a blank. */
function checkNoInfinity(what: string, pieces: Iterable<Float32Array | Float64Array>): void {
  for (const piece of pieces) {
    let i = 0;
    while (i < piece.length && Math.abs(piece[i]) !== Infinity) i++;
    demand(i === piece.length, what, "hold an infinity");
  }
}

function checkStrings(what: string, { bytes, offsets }: StoredStrings, count: number): void {
  checkOffsets(`the offsets of ${what}`, offsets, count, bytes.length);
}

function checkColumns(
  owner: string,
  { numbers, categories, times = [], exact = [], bounds = [] }: StoredColumns,
  rows: number,
): void {
  for (const { columns, matrix } of numbers) {
    const width = totalWidth(columns);
    const what = `the numbers of ${owner}`;
    if (matrix.layout === "sparse") {
      checkOffsets(`the offsets of ${what}`, matrix.offsets, rows, matrix.values.length);
      checkIndices(`the places of ${what}`, matrix.indices, matrix.values.length, 0, width);
    } else checkLength(what, matrix.values, rows * width);
    checkNoInfinity(what, readPieces<Float32Array>(matrix.values, Float32Array));
  }
  for (const { name, values, codes } of categories) {
    const distinct = values.offsets.length - 1;
    checkStrings(quoted(name), values, distinct);
    checkIndices(`the codes of ${quoted(name)}`, codes, rows, -1, distinct);
  }
  for (const { name, values } of exact) {
    checkLength(`the exact values of ${quoted(name)}`, values, rows);
    checkNoInfinity(`the exact values of ${quoted(name)}`, readPieces<Float64Array>(values, Float64Array));
  }
  for (const { name, sides } of bounds) checkIndices(`the bounds of ${quoted(name)}`, sides, rows, -1, 2);
  for (const { name, values } of times) {
    checkLength(`the times of ${quoted(name)}`, values, rows);
    checkNoInfinity(`the times of ${quoted(name)}`, readPieces<Float64Array>(values, Float64Array));
  }
}

function checkSplit(owner: string, split: ArrayFile, rows: number): void {
  checkLength(`the splits of ${owner}`, split, rows);
  checkEach(`the splits of ${owner}`, readPieces<Uint8Array>(split, Uint8Array), (code) => code <= SPLIT_CODES.test);
}

function checkStructures(structures: StoredStructures, molecules: number): void {
  const { elements, positions, bonds } = structures;
  checkOffsets("the atoms' offsets", structures.atomStarts, molecules, elements.length);
  checkOffsets("the bonds' offsets", structures.bondStarts, molecules, bonds.length / 3);
  checkEach("the elements", readPieces<Uint8Array>(elements, Uint8Array), isElement);
  checkLength("the coordinates", positions, 3 * elements.length);
  checkEach("the coordinates", readPieces<Float32Array>(positions, Float32Array), Number.isFinite);
  const { charges, radicals, wedges, smilesStarts, smiles, sources } = structures;
  if (charges) checkLength("the charges", charges, elements.length);
  if (radicals) checkLength("the radicals", radicals, elements.length);
  if (wedges) checkLength("the wedges", wedges, bonds.length / 3);
  if (sources) checkLength("the sources of the coordinates", sources, molecules);
  if (smilesStarts) checkOffsets("the offsets of the SMILES", smilesStarts, molecules, smiles?.length ?? 0);
  const atomStarts = viewArray<Float64Array>(structures.atomStarts, Float64Array);
  const bondStarts = viewArray<Float64Array>(structures.bondStarts, Float64Array);
  let bond = 0;
  let molecule = 0;
  for (const piece of readPieces<Int32Array>(bonds, Int32Array, 3)) {
    for (let i = 0; i < piece.length; i += 3, bond++) {
      while (bond === bondStarts[molecule + 1]) molecule++;
      const first = Math.min(piece[i], piece[i + 1]);
      const last = Math.max(piece[i], piece[i + 1]);
      const joins = first >= 0 && first < last && last < atomStarts[molecule + 1] - atomStarts[molecule];
      demand(joins && piece[i + 2] >= 1 && piece[i + 2] <= AROMATIC, "a bond", "lacks an order or two atoms");
    }
  }
}

/** Reads each array once, in pieces, and throws unless every length agrees and every index is in range. */
export function checkSound({ nodeTypes, relations, structures }: StoredGraph): void {
  for (const nodes of nodeTypes) {
    const { count, split, ids, labels } = nodes;
    const name = quoted(nodes.name);
    demand(Number.isInteger(count) && count > 0, `the nodes of ${name}`, `number ${count}`);
    checkColumns(name, nodes, count);
    if (ids) checkStrings(`the ids of ${name}`, ids, count);
    if (split) checkSplit(name, split, count);
    if (!labels) continue;
    const owner = `the labels of ${name}`;
    checkIndices(`the nodes of ${owner}`, labels.nodes, labels.count, 0, count);
    checkColumns(owner, labels, labels.count);
    if (labels.split) checkSplit(owner, labels.split, labels.count);
  }
  const counts = new Map(nodeTypes.map(({ name, count }) => [name, count]));
  for (const relation of relations) {
    const { src, dst, count } = relation;
    const name = quoted(relation.name);
    demand(counts.has(src) && counts.has(dst), `the relation ${name}`, "joins a node type that is not there");
    checkOffsets(`the offsets of ${name}`, relation.offsets, counts.get(dst) ?? 0, count);
    checkIndices(`the sources of ${name}`, relation.sources, count, 0, counts.get(src) ?? 0);
    checkColumns(name, relation, count);
  }
  if (structures) checkStructures(structures, nodeTypes[0].count);
}
