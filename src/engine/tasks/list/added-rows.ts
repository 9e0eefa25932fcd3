// The rows that a question adds to a list forecast's table.

import { sum } from "../../../spec/sums.js";
import { givenTime } from "../../features/given-cells.js";
import type { RowFilter } from "../../forecast/filter.js";
import { rowFilter } from "../../forecast/filter.js";
import { forecastTable, isEdges, parentsOf, referenceOf } from "../../forecast/rows.js";
import type { GraphData, NodeSet, Relation } from "../../graph/data.js";
import type { GivenNode, Growth } from "../../graph/growth.js";
import { cellOf } from "../../network/given-input.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import { addedParentsIn } from "../../network/subgraph/summaries.js";
import type { ItemRows } from "../ranking/history.js";
import { itemRows } from "./data.js";
import type { ListSpec } from "./options.js";

interface AddedRow {
  /** In its table. */
  row: number;
  cells: GivenNode;
  /** The node that a path leads to from this row, or −1. */
  follow(path: string[]): number;
}

export class AddedRows {
  private readonly table: NodeSet | Relation;
  private readonly passes: RowFilter;
  /** For each reference after the first of the path: its stored rows' parents. */
  private readonly parents = new Map<Relation, Int32Array>();

  constructor(
    private readonly data: GraphData,
    private readonly task: ListSpec,
    private readonly graph: IndexedGraph,
  ) {
    const { path, where } = task.forecast;
    const table = forecastTable(data, task);
    this.table = table;
    this.passes = rowFilter(table, where);
    let type = isEdges<Relation>(table)
      ? table[path[0] === "src" ? "src" : "dst"]
      : referenceOf(data, table.name, path[0]).dst;
    for (const step of path.slice(1)) {
      const reference = referenceOf(data, type, step);
      this.parents.set(reference, parentsOf(data, reference));
      type = reference.dst;
    }
  }

  get bytes(): number {
    return sum(Array.from(this.parents.values(), ({ byteLength }) => byteLength));
  }

  /** Those that pass `where`. One without a time is as late as the last row. Call it while the graph holds the question's additions. */
  of(growth: Growth): ItemRows {
    const { path, column = "" } = this.task.forecast;
    const rows = this.rowsIn(growth).filter(({ row, cells }) => this.passes(row, cells.values));
    return itemRows(
      {
        entities: Int32Array.from(rows, ({ follow }) => follow(path)),
        values: Float64Array.from(rows, ({ follow }) => follow([column])).map((item) => (item < 0 ? Number.NaN : item)),
        times: Float64Array.from(
          rows,
          ({ cells }) => givenTime(cellOf(cells, this.table.time ?? "")) ?? this.graph.lastTime,
        ),
      },
      Int32Array.from(rows, ({ row }) => row),
    );
  }

  private rowsIn({ nodes, edges }: Growth): AddedRow[] {
    const { data, table } = this;
    const addedParents = edges.map(addedParentsIn);
    const climb = (type: string, node: number, [step, ...further]: string[]): number => {
      if (step === undefined || node < 0) return node;
      const reference = referenceOf(data, type, step);
      const parent = addedParents[data.relations.indexOf(reference)].get(node) ?? this.parents.get(reference)?.[node];
      return climb(reference.dst, parent ?? -1, further);
    };
    if (!isEdges<Relation>(table))
      return [...nodes[table.name]]
        .filter(([row]) => row >= table.count)
        .map(([row, cells]) => ({ row, cells, follow: (path) => climb(table.name, row, path) }));
    let next = table.count;
    return [...edges[data.relations.indexOf(table)]].flatMap(([destination, added]) =>
      added.map(({ source, given }) => ({
        row: next++,
        cells: given,
        follow: ([end, ...further]: string[]) =>
          end === "src" ? climb(table.src, source, further) : climb(table.dst, destination, further),
      })),
    );
  }
}
