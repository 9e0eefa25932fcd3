// The inputs of edges: a table for each stored relation, which blocks read by their edges' ids.

import type { FeaturesSpec, TrainSpec } from "../../spec/job-spec.js";
import { relationKey, rowsUpTo } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import type { Withheld } from "../graph/drawable.js";
import { edgeColumnsOf } from "./edge-columns.js";
import type { Encoder } from "./encoder.js";
import { fitEncoder } from "./encoder.js";

/** By the key of a stored relation. */
export type EdgeEncoders = Record<string, Encoder>;

/** Fitted on the edges that carry messages. Nothing where no relation has one of the spec's edge columns. */
export function fitEdgeEncoders(
  data: GraphData,
  spec: Pick<TrainSpec, "features" | "task" | "split">,
  withheld: Withheld = [],
): EdgeEncoders | undefined {
  const entries = data.relations.flatMap((relation, r) => {
    const columns = edgeColumnsOf(relation, spec);
    if (columns.length === 0) return [];
    const rows = rowsUpTo(relation.count).filter((row) => !withheld[r]?.[row]);
    const settings = { ...spec.features, columns, scaling: edgeScaling(spec.features), adapts: true, ofEdges: true };
    return rows.length > 0 ? [[relationKey(relation), fitEncoder(relation, settings, rows)]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Scaling each row to a sum of 1 suits a bag of words, and would erase an edge's only number. */
const edgeScaling = ({ scaling }: FeaturesSpec): FeaturesSpec["scaling"] => (scaling === "row" ? "auto" : scaling);
