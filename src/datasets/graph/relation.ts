import { LIMITS } from "../../spec/limits.js";
import type { Problem } from "../../spec/problem.js";
import type { RelationReport } from "../../spec/report.js";
import { gatherColumns } from "../columns/gather.js";
import { sparing } from "../columns/useless.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { counted, listed, overLimit, quoted } from "../refusals.js";
import type { ArrayWriter } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredRelation } from "../store/manifest.js";
import { buildCsc } from "./csc.js";
import type { Csc } from "./csc-writer.js";
import type { TimeRange } from "./period.js";
import { rowOrder } from "./row-order.js";
import { weightReader, withWeights } from "./weights.js";

export type RelationKey = Pick<StoredRelation, "src" | "name" | "dst">;

export interface ImportedRelation {
  file: string;
  stored: StoredRelation;
  report: RelationReport;
  /** Figures that were carried on from a base, and need no pass over the edges. */
  carried?: { mutual: number; recurring: number; range?: TimeRange };
}

export function inDegrees(offsets: Float64Array): RelationReport["inDegree"] {
  const count = offsets.length - 1;
  const mean = offsets[count] / count;
  // By degree, the nodes that have it. Fewer than half have over twice the mean, so those are counted together.
  const nodes = new Int32Array(Math.floor(2 * mean) + 2);
  const most = nodes.length - 1;
  let max = 0;
  for (let v = 0; v < count; v++) {
    const degree = (offsets[v + 1] - offsets[v]) | 0;
    nodes[Math.min(degree, most)]++;
    if (degree > max) max = degree;
  }
  function degreeAt(rank: number): number {
    let degree = 0;
    for (let passed = nodes[0]; passed <= rank; passed += nodes[degree]) degree++;
    return degree;
  }
  return { min: degreeAt(0), median: (degreeAt((count - 1) >> 1) + degreeAt(count >> 1)) / 2, mean, max };
}

export function tooManyEdges(file?: string): Problem {
  const detail = `A dataset may have at most ${counted(LIMITS.edges, "directed edge")}. Upload a part of the graph.`;
  return overLimit({ file, detail });
}

/** `columns` are in the order of `csc`. */
export function storeRelation(
  draft: Draft,
  key: RelationKey,
  csc: Csc,
  columns: ImportedColumns,
): Pick<ImportedRelation, "stored" | "report"> {
  const identity = { src: key.src, name: key.name, dst: key.dst, count: csc.sources.length };
  const offsets = draft.write<Float64Array>("offsets", Float64Array, csc.offsets);
  const { time, weight } = columns;
  // Gephi's "Label" is empty, or holds captions.
  const label = columns.report.find(({ name, type, useless }) => name === columns.label && type !== "text" && !useless);
  return {
    stored: { ...identity, offsets, sources: csc.sources, listed: csc.listed, ...columns.stored },
    report: {
      ...identity,
      time,
      weight,
      label: label?.name,
      ...(csc.repeats > 0 && { repeats: csc.repeats }),
      ...(csc.listed && { undirected: true }),
      inDegree: inDegrees(csc.offsets),
      columns: sparing(columns.report, [time, weight]),
    },
  };
}

function mergeWarning(file: string, merged: number, { weight, report }: ImportedColumns): string {
  const others = report.map(({ name }) => name).filter((name) => name !== weight);
  return [
    `${file}: merged ${counted(merged, "repeated edge")} into the first with the same ends.`,
    ...(weight === undefined ? [] : [`Their ${quoted(weight)} is added up.`]),
    ...(others.length === 0 ? [] : [`The later rows' ${listed(others)} is dropped.`]),
  ].join(" ");
}

/** Takes a relation's edges in a file's order, and stores them as the options say. */
export class RelationWriter {
  private readonly pairs: ArrayWriter<Int32Array>;
  private readonly mirror: boolean;
  private directed = 0;

  constructor(
    private readonly context: ImportContext,
    private readonly file: string,
    readonly key: RelationKey,
    undirected = context.options.undirected,
  ) {
    this.pairs = context.draft.writer<Int32Array>("pairs", Int32Array);
    this.mirror = undirected === true && key.src === key.dst;
  }

  add(source: number, destination: number): void {
    this.directed += this.mirror && source !== destination ? 2 : 1;
    if (this.directed > LIMITS.edges) throw tooManyEdges(this.file);
    this.pairs.push(source);
    this.pairs.push(destination);
  }

  /** Passes over a row that the columns have but the graph will not. */
  skip(): void {
    this.pairs.push(-1);
    this.pairs.push(-1);
  }

  /** `columns` has a row for each call of `add` and `skip`. */
  finish(destinations: number, columns: ImportedColumns): ImportedRelation {
    const { draft, options, warnings, listsPairs } = this.context;
    const { mirror, file, key } = this;
    const pairs = this.pairs.finish();
    const merge = options.duplicateEdges ? options.duplicateEdges === "merge" : listsPairs === true;
    const csc = buildCsc(draft, pairs, destinations, {
      mirror,
      rowOrder: mirror ? rowOrder(columns.stored) : undefined,
      merge,
      weightOf: merge ? weightReader(columns) : undefined,
      keepOrder: columns.report.length > 0,
    });
    draft.discard(pairs);
    if (options.duplicateEdges && csc.merged > 0) warnings.push(mergeWarning(file, csc.merged, columns));

    const sorted = csc.order ? { ...columns, stored: gatherColumns(draft, columns.stored, csc.order) } : columns;
    const summed = csc.weights && csc.merged > 0 ? withWeights(draft, file, sorted, csc.weights) : sorted;
    const relation = storeRelation(draft, key, csc, summed);
    if (mirror) relation.stored.reverse = key.name;
    if (mirror && columns.report.length > 0) relation.stored.rows = pairs.length / 2;
    return { file, ...relation };
  }
}
