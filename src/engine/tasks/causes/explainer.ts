// The causes of an answer about nodes of a graph without times, in the user's columns and ids.

import type { Causes, EdgeEffect, Explanation, FeatureEffect } from "../../../spec/explanation.js";
import { mapTypes } from "../../graph/block.js";
import { nodeSet } from "../../graph/whole.js";
import type { GrownNetwork } from "../../network/kept-layers.js";
import { type Connection, Connections, type TypedNode } from "../../network/occlusion/connections.js";
import {
  type Effects,
  MOST_FIELD_WORK,
  type ModelColumn,
  Occluder,
  type Occlusion,
  type Quantity,
} from "../../network/occlusion/occluder.js";
import type { StoredNetwork } from "../../network/stored-network.js";
import { tidy } from "../../tensor/tensor.js";
import { causeKey } from "../explanation.js";
import type { AskedGraph } from "../predictor.js";
import { cellReader } from "./cells.js";

export type FoundCauses = Causes & Pick<Explanation, "error">;

export interface CauseQuestion {
  graph: AskedGraph;
  seeds: TypedNode[];
  top: number;
  /** See `Guide.causes`. */
  only?: Causes;
  /** These two are called inside a `tidy`. */
  grown(): GrownNetwork;
  quantity(connections: Connections, grown: GrownNetwork): Quantity;
}

const TOO_LARGE = {
  code: "neighborhood-too-large",
  detail: `The model reads more than ${MOST_FIELD_WORK} edges and rows for this answer, which are too many to explain. Train a model with fewer layers.`,
};

export class GraphExplainer {
  /** It is made for the first explanation. */
  private occluder?: Occluder;
  private readonly hasTypes: boolean;

  constructor(private readonly network: StoredNetwork) {
    this.hasTypes = network.data.nodeTypes.length > 1;
  }

  explain(question: CauseQuestion): FoundCauses {
    const { graph, seeds, top, only } = question;
    const occluder = this.occluder ?? new Occluder(this.network);
    this.occluder = occluder;
    const found: (Effects | undefined)[] = [];
    tidy(() => {
      const grown = question.grown();
      const connections = new Connections(this.network, grown.growth, grown.edges.relations);
      const quantity = question.quantity(connections, grown);
      const wanted = only && this.resolved(only, graph, connections);
      found.push(occluder.measure({ grown, connections, seeds, quantity, top, only: wanted }));
    });
    const [effects] = found;
    if (!effects) return { error: TOO_LARGE };
    return {
      features: this.features(effects.columns, question),
      edges: effects.edges.map(({ connection, effect }) => ({ ...this.edgeName(connection, question), effect })),
    };
  }

  private columnName(owned: ModelColumn): Omit<FeatureEffect, "effect"> {
    const { column, index } = owned;
    const name = { column, ...(index !== undefined && { index }) };
    if ("relation" in owned) return { ...name, relation: this.network.data.relations[owned.relation].name };
    return this.hasTypes ? { ...name, nodeType: owned.nodeType } : name;
  }

  /** A column has a `value` where just one of the seeds has it. */
  private features(columns: Effects["columns"], { graph, seeds }: CauseQuestion): FeatureEffect[] {
    const cells = mapTypes(this.network.features, (_, type) => {
      const owners = seeds.filter((seed) => seed.type === type);
      if (owners.length !== 1) return undefined;
      const [{ row }] = owners;
      const names = columns.flatMap(({ column }) =>
        "nodeType" in column && column.nodeType === type ? [column.column] : [],
      );
      return cellReader(nodeSet(this.network.data, type), row, graph.growth?.nodes[type].get(row), names);
    });
    return columns.map(({ column, effect }) => {
      const value = "nodeType" in column ? cells[column.nodeType]?.(column.column, column.index) : undefined;
      return { ...this.columnName(column), ...(value !== undefined && { value }), effect };
    });
  }

  /** An edge that leads both ways is named as leading to a seed, if it can be. */
  private edgeName(
    { relation, source, destination, isMutual }: Connection,
    { graph, seeds }: CauseQuestion,
  ): Omit<EdgeEffect, "effect"> {
    const { src, name, dst } = this.network.data.relations[relation];
    const isSeed = (row: number): boolean => seeds.some((seed) => seed.type === dst && seed.row === row);
    const turns = isMutual && isSeed(source) && !isSeed(destination);
    return {
      src: graph.ids(src).idOf(turns ? destination : source),
      dst: graph.ids(dst).idOf(turns ? source : destination),
      relation: name,
      ...(this.hasTypes && { srcType: src, dstType: dst }),
    };
  }

  private resolved(
    { features = [], edges = [] }: Causes,
    graph: AskedGraph,
    connections: Connections,
  ): Occlusion["only"] {
    const columns = new Set(features.map(causeKey));
    const { relations } = this.network.data;
    return {
      isWanted: (column) => columns.has(causeKey(this.columnName(column))),
      connections: edges.flatMap((edge) => {
        const relation = relations.findIndex(
          ({ src, name, dst }) =>
            name === edge.relation && src === (edge.srcType ?? src) && dst === (edge.dstType ?? dst),
        );
        const { src, dst } = relations[relation];
        const ends = { source: graph.ids(src).rowOf(edge.src), destination: graph.ids(dst).rowOf(edge.dst) };
        return connections.find({ relation, ...ends }) ?? [];
      }),
    };
  }
}
