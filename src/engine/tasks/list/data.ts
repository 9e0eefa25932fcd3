// A dataset as a list forecast reads it.

import { parseDuration } from "../../../spec/times.js";
import type { ForecastRows } from "../../forecast/rows.js";
import { forecastTable, isEdges, rowTimes } from "../../forecast/rows.js";
import { rowsUpTo } from "../../graph/block.js";
import type { GraphData, Relation } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { pick } from "../../ranks/share.js";
import type { GraphWithIds } from "../dataset.js";
import type { ItemRows } from "../ranking/history.js";
import { ItemHistory } from "../ranking/history.js";
import { catalogueOf, isMadeFromEdges } from "../ranking/timed-nodes.js";
import type { ListSpec } from "./options.js";
import type { ListData } from "./snapshot.js";

/** Those that have an entity, an item and a time. `rows` are theirs in their table, if that has others too. */
export function itemRows({ entities, times, values }: Omit<ForecastRows, "owners">, rows?: Int32Array): ItemRows {
  const all = rowsUpTo(times.length);
  let count = 0;
  for (let row = 0; row < all.length; row++)
    if (entities[row] >= 0 && !Number.isNaN(times[row] + values[row])) all[count++] = row;
  const kept = all.subarray(0, count);
  return {
    entities: pick(entities, kept),
    items: kept.map((row) => values[row]),
    times: new Float64Array(count).map((_, i) => times[kept[i]]),
    rows: rows ? pick(rows, kept) : kept,
  };
}

/**
 * From when each item exists: from its own time, or else always. An item of which nothing is known but its edges exists
 * from its first row. `timeOf` reads an item's own time.
 */
export function itemBirths(
  data: GraphData,
  task: ListSpec,
  history: ItemHistory,
  count: number,
  timeOf: (item: number) => number,
): Float64Array {
  const isBare = isEdges<Relation>(forecastTable(data, task)) && isMadeFromEdges(nodeSet(data, task.itemType));
  return new Float64Array(count).map((_, item) => {
    const time = isBare ? history.firstTime(item) : timeOf(item);
    return Number.isNaN(time) ? Infinity : time;
  });
}

export function listData(dataset: GraphWithIds, task: ListSpec, rows: ForecastRows): ListData {
  const { graph } = dataset;
  const items = nodeSet(graph, task.itemType);
  const history = new ItemHistory(itemRows(rows), {
    entities: nodeSet(graph, task.nodeType).count,
    items: items.count,
  });
  const times = items.time === undefined ? undefined : rowTimes(items);
  const births = itemBirths(graph, task, history, items.count, (item) => times?.[item] ?? -Infinity);
  const ids = dataset.ids(task.itemType);
  return {
    history,
    catalogue: catalogueOf(births, (item) => ids.idOf(item)),
    window: parseDuration(task.forecast.window),
    repeats: task.repeats,
    sameType: task.nodeType === task.itemType,
  };
}
