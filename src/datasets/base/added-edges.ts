// What becomes of an edge that a prediction adds, by the rules that an upload with a base follows.
import { givenNumbers, givenTime, givenWords } from "../../engine/features/given-cells.js";
import type { GivenNode } from "../../engine/graph/growth.js";
import { lowerBound } from "../../engine/graph/pairs.js";
import type { Graph } from "../../engine/graph/whole.js";
import { viewArray } from "../../engine/storage/arrays.js";
import type { GrowthRules } from "../../spec/prediction.js";
import { LISTED } from "../graph/mirrors.js";
import { openArray } from "../store/array-files.js";
import { rowReader } from "../store/number-rows.js";
import type { OpenDataset } from "../store/open.js";

/** An edge of its own, the mirror image of an earlier one, or merged into one, to which it adds only its weight. */
export type Outcome = "new" | "mirror" | "merged";

type Relation = OpenDataset["graph"]["relations"][number];

/** A row's cells as they would be stored, in a form that can be compared. */
function givenKey({ numbers, times = [], categories }: Relation, { values, pointer }: GivenNode): string {
  const cell = (column: string): Parameters<typeof givenTime>[0] => ({ column, value: values[column], pointer });
  return JSON.stringify([
    numbers.map(({ columns }) =>
      columns.flatMap(
        ({ name, width }) => givenNumbers(cell(name), width)?.map(Math.fround) ?? new Array(width).fill(null),
      ),
    ),
    times.map(({ name }) => givenTime(cell(name)) ?? null),
    categories.map((column) => givenWords(cell(column.name), column.values) ?? null),
  ]);
}

/** Gives the same form for a stored edge. JSON spells a blank's NaN as null. */
function storedKeys({ numbers, times = [], categories }: Relation): (edge: number) => string {
  const blocks = numbers.map(rowReader);
  const seconds = times.map(({ values }) => openArray(values, Float64Array));
  const codes = categories.map((column) => openArray(column.codes, Int32Array));
  return (edge) =>
    JSON.stringify([
      blocks.map((read) => [...read(edge)]),
      seconds.map((values) => values[edge]),
      categories.map(({ values }, c) => values[codes[c][edge]] ?? null),
    ]);
}

/** Of one relation, for one question. */
export class AddedEdges {
  private readonly isMirrored: boolean;
  private readonly listed?: Uint8Array;
  private storedKey?: (edge: number) => string;
  /** The ends of the added edges. */
  private readonly pairs = new Set<string>();
  /** By ends and then by cells, how many edges still lack a mirror image. */
  private readonly alone = new Map<string, Map<string, number>>();

  constructor(
    private readonly relation: Relation,
    private readonly edges: Graph["relations"][number],
    private readonly rules: GrowthRules,
  ) {
    this.isMirrored = rules.undirected && relation.src === relation.dst;
    this.listed = relation.listed && viewArray<Uint8Array>(relation.listed, Uint8Array);
  }

  add(source: number, destination: number, row: GivenNode): Outcome {
    const { isMirrored, listed, pairs } = this;
    const pair = isMirrored && source > destination ? `${destination} ${source}` : `${source} ${destination}`;
    const isKnown = pairs.has(pair) || this.storedEdges(source, destination).length > 0;
    pairs.add(pair);
    // A dataset that does not say how its edges were listed holds each pair once.
    if (isMirrored && !listed && isKnown) return "mirror";
    if (isMirrored && source !== destination && this.joinsMirror(source, destination, row)) return "mirror";
    return isKnown && this.rules.mergesDuplicates ? "merged" : "new";
  }

  private storedEdges(source: number, destination: number): number[] {
    const { offsets, sources } = this.edges;
    const [from = 0, to = from] = [offsets[destination], offsets[destination + 1]];
    const found: number[] = [];
    for (let at = lowerBound(sources, source, from, to); at < to && sources[at] === source; at++) found.push(at);
    return found;
  }

  private joinsMirror(source: number, destination: number, row: GivenNode): boolean {
    const key = givenKey(this.relation, row);
    const turned = this.aloneBetween(destination, source);
    const waiting = turned.get(key) ?? 0;
    if (waiting > 0) turned.set(key, waiting - 1);
    else {
      const straight = this.aloneBetween(source, destination);
      straight.set(key, (straight.get(key) ?? 0) + 1);
    }
    return waiting > 0;
  }

  private aloneBetween(source: number, destination: number): Map<string, number> {
    const ends = `${source} ${destination}`;
    const known = this.alone.get(ends);
    if (known) return known;
    const counts = new Map<string, number>();
    for (const edge of this.storedEdges(source, destination)) {
      if (this.listed?.[edge] !== LISTED.forth) continue;
      this.storedKey ??= storedKeys(this.relation);
      const key = this.storedKey(edge);
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    this.alone.set(ends, counts);
    return counts;
  }
}
