// The graph that a sampler draws from: the stored one, less the edges that are withheld, or that `prob` or `mask` gives a zero.

import { unworkable } from "../../spec/problem.js";
import type { EdgeValues, SamplerRequest } from "../../spec/requests/sampler.js";
import { keyOf, uniform } from "../random.js";
import type { NodeIds } from "./block.js";
import { rowReader, selectColumns } from "./columns/selection.js";
import type { GraphData, Relation } from "./data.js";
import { messageRelations } from "./direction.js";
import type { MessageEdges } from "./turned.js";
import { type Graph, type StoredRelation, wholeGraph } from "./whole.js";

/** By stored relation: 1 for each edge that may carry no message, either way. */
export type Withheld = (Uint8Array | undefined)[];

/** To be asked for edges in rising order. */
type ValueOf = (edge: number) => number;

function randomValues(zeroFraction: number, key: number): ValueOf {
  return (edge) => Math.max(0, uniform(key, edge) - zeroFraction) / (1 - zeroFraction || 1);
}

function columnValues(relation: Relation, name: string, option: string): ValueOf | undefined {
  if (!relation.numbers.some(({ columns }) => columns.some((column) => column.name === name))) return undefined;
  const read = rowReader(selectColumns(relation, [name]));
  let value = 0;
  const take = (_: number, found: number): void => {
    value = found;
  };
  return (edge) => {
    value = 0;
    read(edge, take);
    if (value >= 0 && value < Infinity) return value;
    const found = Number.isNaN(value) ? "a blank" : Number(value.toPrecision(7));
    const detail = `The edge column "${name}" holds ${found}. sampler.${option} needs a finite number of 0 or more for every edge: correct the column, or name another.`;
    throw unworkable("invalid-edge-weight", `/sampler/${option}`, detail);
  };
}

/** With `destinations`, which rise, only their in-edges stay. */
function withoutZeros(
  relation: StoredRelation,
  edgeValue: ValueOf,
  weighted: boolean,
  destinations?: Int32Array,
): StoredRelation {
  const offsets = new Float64Array(relation.offsets.length);
  // Pages that are never written take no memory, so a mask pays only for the edges that it keeps.
  const sources = new Int32Array(relation.sources.length);
  const weights = weighted ? new Float32Array(sources.length) : undefined;
  const edgeIds = relation.givesEdgeIds ? new Int32Array(sources.length) : undefined;
  let kept = 0;
  for (let v = 0, next = 0; v + 1 < offsets.length; v++) {
    const wanted = !destinations || destinations[next] === v;
    next += Number(wanted);
    for (let e = relation.offsets[v], end = wanted ? relation.offsets[v + 1] : 0; e < end; e++) {
      const value = edgeValue(e);
      if (value === 0) continue;
      if (weights) weights[kept] = value;
      if (edgeIds) edgeIds[kept] = relation.edgeIds?.[e] ?? e;
      sources[kept++] = relation.sources[e];
    }
    offsets[v + 1] = kept;
  }
  if (kept === sources.length) return { ...relation, weights };
  return {
    ...relation,
    offsets,
    sources: sources.subarray(0, kept),
    weights: weights?.subarray(0, kept),
    edgeIds: edgeIds?.subarray(0, kept),
  };
}

export type Bias = Pick<SamplerRequest, "prob" | "mask">;

/** What `prob` or `mask` gives the edges of relation `r`: nothing, if it lacks the named column. */
export function edgeValues(data: GraphData, r: number, spec: Bias, seed: number): ValueOf | undefined {
  const option = spec.prob === undefined ? "mask" : "prob";
  const values: EdgeValues | undefined = spec[option];
  if (typeof values === "string") return columnValues(data.relations[r], values, option);
  return values && randomValues(values.random.zeroFraction, keyOf(seed, "edge values", r));
}

/** The same values for edges that are copies of the stored `rows`, which come in any order. */
function valuesOfRows(edgeValue: ValueOf, storedCount: number, rows: Int32Array): ValueOf {
  const values = new Float32Array(storedCount).map((_, row) => edgeValue(row));
  return (edge) => values[rows[edge]];
}

export interface DrawableOptions {
  /** The relations that it is to have; by default the stored ones. */
  messages?: MessageEdges[];
  withheld?: Withheld;
  /** Only the in-edges of these nodes stay. */
  destinations?: NodeIds;
  /** Samplers, GAS and exact inference then give the ids of their blocks' edges. */
  edgeIds?: boolean;
}

/** Under `prob` the relations have `weights`, all positive. A relation that lacks the named column stays as it is. */
export function drawableGraph(
  data: GraphData,
  spec: Bias,
  seed: number,
  { messages = messageRelations(data.relations), withheld = [], destinations, edgeIds }: DrawableOptions = {},
): Graph {
  const graph = wholeGraph(data);
  const relations = messages.map(({ src, name, dst, stored: r, edges }) => {
    const { offsets, sources } = edges ?? graph.relations[r];
    const ids = edgeIds && { givesEdgeIds: true, edgeIds: edges?.edgeIds };
    const relation = { src, name, dst, offsets, sources, ...ids };
    const given = edgeValues(data, r, spec, seed);
    const hidden = withheld[r];
    const ofRow: ValueOf | undefined = hidden ? (edge) => (hidden[edge] ? 0 : (given?.(edge) ?? 1)) : given;
    if (!ofRow && !destinations) return relation;
    const edgeValue = ofRow && edges ? valuesOfRows(ofRow, data.relations[r].count, edges.edgeIds) : ofRow;
    const weighted = spec.prob !== undefined && given !== undefined;
    return withoutZeros(relation, edgeValue ?? (() => 1), weighted, destinations?.[relation.dst]);
  });
  return { ...graph, relations };
}
