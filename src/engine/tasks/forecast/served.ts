// The window that a forecast model answers for.

import type { Prediction } from "../../../spec/prediction.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { formatTime, parseDuration } from "../../../spec/times.js";
import { givenTime } from "../../features/given-cells.js";
import { forecastPeriod } from "../../forecast/period.js";
import { forecastOf, forecastTable, hasDates, isEdges } from "../../forecast/rows.js";
import type { GraphData, NodeSet, Relation } from "../../graph/data.js";
import type { GivenNode, Growth } from "../../graph/growth.js";
import { cellOf } from "../../network/given-input.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";

export const WINDOW_HEADERS = ["window_from", "window_to"];

export class ServedForecast {
  private readonly table: NodeSet | Relation;
  private readonly window: number;
  private readonly storedEnd: number;

  /** It moves the graph's last time to the forecast's end, so that an added row without a time is read, and not after a stray date. */
  constructor(
    private readonly data: GraphData,
    task: TaskSpec,
    private readonly graph: IndexedGraph,
  ) {
    this.table = forecastTable(data, task);
    this.window = parseDuration(forecastOf(task).window);
    const { end } = forecastPeriod(data, task);
    if (!Number.isNaN(end)) graph.lastTime = end;
    this.storedEnd = Number.isFinite(graph.lastTime) ? graph.lastTime : 0;
  }

  /** Where the forecast's table ends, with a question's additions. Call it while the graph holds them. */
  end(growth?: Growth): number {
    const timeOf = (row: GivenNode): number => givenTime(cellOf(row, this.table.time ?? "")) ?? this.graph.lastTime;
    return (growth ? this.addedRows(growth) : []).reduce((end, row) => Math.max(end, timeOf(row)), this.storedEnd);
  }

  windowFrom(start: number): NonNullable<Prediction["window"]> {
    const isDate = hasDates(this.table);
    return { from: formatTime(start, isDate), to: formatTime(start + this.window, isDate) };
  }

  private addedRows({ nodes, edges }: Growth): GivenNode[] {
    const { table } = this;
    if (isEdges<Relation>(table))
      return [...edges[this.data.relations.indexOf(table)].values()].flat().map(({ given }) => given);
    return [...nodes[table.name]].flatMap(([row, given]) => (row < table.count ? [] : given));
  }
}
