// The edges that make a row of a list forecast's table say that an entity had an item.

import { forecastTable, isEdges, parentsOf, referenceOf } from "../../forecast/rows.js";
import type { Relation } from "../../graph/data.js";
import type { Growth } from "../../graph/growth.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import type { EdgeRow } from "../../network/subgraph/mirrors.js";
import { rowsIn } from "../../network/subgraph/occlusion.js";
import { addedParentsIn } from "../../network/subgraph/summaries.js";
import type { ListSpec } from "./options.js";

export class RowLinks {
  /** The model's keys of their relations. */
  readonly tables: string[];
  /** Where the rows are edges: their relation, and the end that leads to the entity. */
  private readonly events?: { table: string; end: string };
  /** The references that lead to the entity, and those to the item. */
  private readonly chains: Relation[][];
  private readonly parents = new Map<Relation, Int32Array>();

  constructor(
    private readonly graph: IndexedGraph,
    task: ListSpec,
  ) {
    const { data } = graph.source;
    const { path, column = "" } = task.forecast;
    const table = forecastTable(data, task);
    const chainFrom = (type: string, [step, ...further]: string[]): Relation[] => {
      if (step === undefined) return [];
      const reference = referenceOf(data, type, step);
      return [reference, ...chainFrom(reference.dst, further)];
    };
    if (isEdges<Relation>(table)) {
      this.events = { table: graph.keyOfRelation(table), end: path[0] };
      this.chains = [chainFrom(path[0] === "src" ? table.src : table.dst, path.slice(1))];
    } else this.chains = [chainFrom(table.name, path), chainFrom(table.name, [column])];
    const references = this.chains.flat().map((reference) => graph.keyOfRelation(reference));
    this.tables = this.events ? [this.events.table, ...references] : references;
  }

  /** Tells which rows go with these edges. Nothing where none can. */
  cutBy(edges: EdgeRow[], growth?: Growth): ((row: number) => boolean) | undefined {
    const { graph, events } = this;
    if (!edges.some(({ table }) => this.tables.includes(table))) return undefined;
    const chains = this.chains.map((chain) => chain.map((reference) => this.stepOf(reference, edges, growth)));
    const cutEvents = new Set(events && rowsIn(edges, events.table));
    const rows = events && graph.edges.get(events.table);
    return (row) =>
      cutEvents.has(row) ||
      chains.some((steps) => {
        let node = !events ? row : events.end === "src" ? rows?.sourceOf(row) : rows?.destinationOf(row);
        for (const { unlinked, parentOf } of steps) {
          if (node === undefined) return false;
          if (unlinked.has(node)) return true;
          node = parentOf(node);
        }
        return false;
      });
  }

  private stepOf(
    reference: Relation,
    edges: EdgeRow[],
    growth?: Growth,
  ): { unlinked: Set<number>; parentOf(child: number): number | undefined } {
    const { graph } = this;
    const { data } = graph.source;
    const table = graph.keyOfRelation(reference);
    const parents = this.parents.get(reference) ?? parentsOf(data, reference);
    this.parents.set(reference, parents);
    const added = growth && addedParentsIn(growth.edges[data.relations.indexOf(reference)]);
    return {
      unlinked: new Set(rowsIn(edges, table).map((row) => graph.edgeRows(table).sourceOf(row))),
      parentOf: (child) => added?.get(child) ?? parents[child],
    };
  }
}
