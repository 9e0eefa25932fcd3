import { LIMITS } from "../../spec/limits.js";
import type { RelationReport } from "../../spec/report.js";
import { gatherColumns } from "../columns/gather.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { counted, overLimit } from "../refusals.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { buildCsc, type Csc } from "./csc.js";

export interface ImportedRelation {
  stored: StoredRelation;
  report: RelationReport;
}

function inDegrees(offsets: Float64Array): RelationReport["inDegree"] {
  const count = offsets.length - 1;
  const degrees = new Int32Array(count);
  for (let v = 0; v < count; v++) degrees[v] = offsets[v + 1] - offsets[v];
  degrees.sort();
  const median = (degrees[(count - 1) >> 1] + degrees[count >> 1]) / 2;
  return { min: degrees[0], median, mean: offsets[count] / count, max: degrees[count - 1] };
}

function countIsolated({ offsets, sources }: Csc): number {
  const sends = new Uint8Array(offsets.length - 1);
  for (const piece of readPieces<Int32Array>(sources, Int32Array)) {
    for (let i = 0; i < piece.length; i++) sends[piece[i]] = 1;
  }
  return sends.reduce((sum, sent, v) => sum + Number(!sent && offsets[v] === offsets[v + 1]), 0);
}

/** Takes the edges among the nodes of one type in a file's order, and stores them as the options say. */
export class RelationWriter {
  private readonly pairs: ArrayWriter<Int32Array>;
  private readonly mirror: boolean;
  private directed = 0;

  constructor(
    private readonly context: ImportContext,
    private readonly file: string,
  ) {
    this.pairs = context.draft.writer<Int32Array>("pairs", Int32Array);
    this.mirror = context.options.undirected ?? false;
  }

  add(source: number, destination: number): void {
    this.directed += this.mirror && source !== destination ? 2 : 1;
    if (this.directed > LIMITS.edges) {
      const detail = `A dataset may have at most ${counted(LIMITS.edges, "directed edge")}. Upload a part of the graph.`;
      throw overLimit({ file: this.file, detail });
    }
    this.pairs.push(source);
    this.pairs.push(destination);
  }

  /** Passes over a row that the columns have but the graph will not. */
  skip(): void {
    this.pairs.push(-1);
    this.pairs.push(-1);
  }

  /** `columns` has a row for each call of `add` and `skip`. */
  finish(nodes: { name: string; count: number }, name: string, columns: ImportedColumns): ImportedRelation {
    const { draft, options, warnings } = this.context;
    const { mirror, file } = this;
    const pairs = this.pairs.finish();
    const merge = mirror || options.duplicateEdges === "merge";
    const csc = buildCsc(draft, pairs, nodes.count, { mirror, merge, keepOrder: columns.report.length > 0 });
    draft.discard(pairs);

    const count = csc.sources.length;
    const isolated = countIsolated(csc);
    if (count === 0) warnings.push(`${file} has no edges, so each node is judged by its own features alone.`);
    else if (isolated > 0) warnings.push(`${file} leaves ${counted(isolated, "node")} with no edge.`);
    if (csc.order && csc.merged > 0) {
      warnings.push(`${file} repeats some edges. Each is stored once, with the columns of its first row.`);
    }

    const identity = { src: nodes.name, name, dst: nodes.name, count };
    return {
      stored: {
        ...identity,
        offsets: draft.write<Float64Array>("offsets", Float64Array, csc.offsets),
        sources: csc.sources,
        ...(csc.order ? gatherColumns(draft, columns.stored, csc.order) : columns.stored),
      },
      report: { ...identity, inDegree: inDegrees(csc.offsets), columns: columns.report },
    };
  }
}
