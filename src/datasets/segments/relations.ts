// Puts the relations of an imported excerpt back into their base, with their reverses and their reports.
import type { RelationReport } from "../../spec/report.js";
import { sparing } from "../columns/useless.js";
import type { ImportedNodes } from "../graph/assemble.js";
import { countMutual } from "../graph/mutual.js";
import { countRecurring } from "../graph/recurrence.js";
import { type ImportedRelation, inDegrees } from "../graph/relation.js";
import { addReverse, recogniseReverses } from "../graph/reverses.js";
import { openArray } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { partOf } from "../tables/parts.js";
import { type EditedColumns, editColumns, editTurnedColumns } from "./columns.js";
import { editEdges } from "./edges.js";
import { rewriteUnless } from "./needs-rewrite.js";
import type { Splicing } from "./splicing.js";

/** Figures that are sums over pairs of nodes. The excerpt holds all the edges of its pairs, so its change is the whole's. */
interface PairSums {
  repeats: number;
  recurring: number;
  mutual: number;
}

function pairSums(relation: StoredRelation, report: RelationReport): PairSums {
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openArray<Int32Array>(relation.sources, Int32Array);
  let repeats = 0;
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let edge = offsets[v] + 1; edge < offsets[v + 1]; edge++) if (sources[edge] === sources[edge - 1]) repeats++;
  }
  return {
    repeats,
    recurring: countRecurring(relation, { ...report, repeats }) ?? 0,
    mutual: relation.src === relation.dst ? countMutual(relation) : 0,
  };
}

function carriedSums({ report, excerpt }: Splicing, r: number, read: StoredRelation): PairSums {
  const known = report.relations[r];
  const before = pairSums(excerpt.relations[r], known);
  const after = pairSums(read, known);
  // The report leaves out that all of a symmetric relation's edges are mutual.
  const { repeats = 0, recurring = 0, mutual = known.count } = known;
  return {
    repeats: repeats + after.repeats - before.repeats,
    recurring: recurring + after.recurring - before.recurring,
    mutual: mutual + after.mutual - before.mutual,
  };
}

function describe(
  { base, report }: Splicing,
  r: number,
  stored: StoredRelation,
  { repeats }: PairSums,
  { columns }: EditedColumns,
  labelName?: string,
): RelationReport {
  const { src, name, dst, count, offsets } = stored;
  const { time, weight, undirected, added, reference, inDegree } = report.relations[r];
  const label = columns.report.find((column) => column.name === labelName && column.type !== "text" && !column.useless);
  return {
    src,
    name,
    dst,
    count,
    time,
    weight,
    ...(undirected && { undirected }),
    ...(added && { added }),
    ...(reference && { reference }),
    label: label?.name,
    ...(repeats > 0 && { repeats }),
    inDegree:
      offsets === base.relations[r].offsets ? inDegree : inDegrees(openArray<Float64Array>(offsets, Float64Array)),
    columns: sparing(columns.report, [time, weight]),
  };
}

/** Finds the reverses again, as far as they can have changed. One that comes or goes is a relation more or less. */
function checkReverses({ base, report }: Splicing, given: ImportedRelation[], isPlain: boolean): void {
  const added = new Set(report.relations.filter((relation) => relation.added).map(({ name }) => name));
  const open = given.filter(({ stored, carried }) => {
    const isSymmetric = stored.src === stored.dst && carried?.mutual === stored.count;
    if (isPlain) stored.reverse = isSymmetric ? stored.name : undefined;
    const wasSymmetric = stored.src === stored.dst && stored.reverse === stored.name;
    rewriteUnless(isSymmetric === wasSymmetric, `${stored.name} gains or loses its reverse`);
    return !isSymmetric && !isPlain;
  });
  // Two relations can be each other's reverse only if they hold as many pairs.
  const keyOf = ({ stored, report: { repeats = 0 } }: ImportedRelation): string =>
    JSON.stringify([[stored.src, stored.dst].sort(), stored.count - repeats]);
  const alike = new Map<string, ImportedRelation[]>();
  for (const relation of open) alike.set(keyOf(relation), [...(alike.get(keyOf(relation)) ?? []), relation]);
  const unchanged = new Set(base.relations.map(({ sources }) => sources));
  for (const group of alike.values()) {
    const copies = group.map(({ stored }): StoredRelation => ({ ...stored, reverse: undefined }));
    const isChanged = copies.some(({ sources }) => !unchanged.has(sources));
    if (!isChanged) continue;
    if (copies.length > 1) recogniseReverses(copies);
    for (const [i, { stored }] of group.entries()) {
      const isKept = copies[i].reverse === (added.has(stored.reverse ?? "") ? undefined : stored.reverse);
      rewriteUnless(isKept, `${stored.name} gains or loses its reverse`);
    }
  }
}

/** `read` and `readNodes` are the imported excerpt's, and `counts` the new version's nodes by type. */
export function spliceRelations(
  splicing: Splicing,
  read: ImportedRelation[],
  readNodes: ImportedNodes[],
  counts: Map<string, number>,
): ImportedRelation[] {
  const { base, report, draft } = splicing;
  const places = new Map(base.relations.map((relation, r) => [partOf(relation), r]));
  const isKnown = read.every(
    ({ stored }, r) => places.get(partOf(stored)) === r && !stored.listed === !base.relations[r].listed,
  );
  rewriteUnless(
    isKnown && read.length === report.relations.filter(({ added }) => !added).length,
    "the relations change",
  );

  const relations: ImportedRelation[] = [];
  for (const [r, relation] of read.entries()) {
    const { file, stored: readStored, report: readReport } = relation;
    const { src, dst, reverse = "" } = base.relations[r];
    const edges = editEdges(splicing, r, readStored, counts.get(dst) ?? 0);
    const readColumns = {
      stored: readStored,
      report: readReport.columns,
      time: readReport.time,
      weight: readReport.weight,
    };
    const edited = editColumns(
      splicing,
      { stored: base.relations[r], report: report.relations[r] },
      readColumns,
      edges.table,
    );
    const sums = carriedSums(splicing, r, readStored);
    const carried = { ...sums, range: edited.range };
    const stored = { ...edges.stored, ...edited.columns.stored };
    const usual = readReport.columns.find(({ name }) => name.toLowerCase() === "label")?.name;
    const label = readReport.label ?? report.relations[r].label ?? usual;
    relations[r] = { file, stored, carried, report: describe(splicing, r, stored, sums, edited, label) };

    const back = places.get(partOf({ src: dst, name: reverse, dst: src }));
    if (back === undefined || !report.relations[back].added) continue;
    const sources = readNodes.find(({ name }) => name === src)?.count ?? 0;
    const turned = addReverse(draft, { ...relation, stored: { ...readStored } }, sources, new Set()).stored;
    const backEdges = editEdges(splicing, back, turned, counts.get(src) ?? 0);
    const backStored = {
      ...backEdges.stored,
      ...editTurnedColumns(base.relations[back], turned, backEdges.table, edited),
    };
    relations[back] = { file, stored: backStored, carried, report: describe(splicing, back, backStored, sums, edited) };
  }
  if (!report.tables) checkReverses(splicing, relations.slice(0, read.length), counts.size === 1 && read.length === 1);
  return relations;
}
