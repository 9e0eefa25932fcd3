// A list forecast's examples: at each time t, the entities that have a row in the window.

import { LABEL_SEPARATOR } from "../../../spec/cells.js";
import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { timeFormatter } from "../../../spec/times.js";
import { forecastExamples } from "../../forecast/examples.js";
import { forecastTable, hasDates } from "../../forecast/rows.js";
import { SPLIT_CODES } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { nodeKeys } from "../../network/subgraph/source.js";
import { listScorer } from "../comparison/lists.js";
import type { UnseenExamples } from "../comparison/unseen.js";
import type { GraphWithIds } from "../dataset.js";
import type { Examples, TaskSetting } from "../definition.js";
import { lastSeenTime } from "../forecast/identity.js";
import { listData } from "./data.js";
import type { ListSpec } from "./options.js";
import { listTask } from "./options.js";
import type { ListWindow } from "./snapshot.js";
import { countExamples, Snapshot } from "./snapshot.js";
import { createListTask } from "./task.js";

type Parts = Record<SplitName, ListWindow[]>;

function* splitLines(dataset: GraphWithIds, task: ListSpec, parts: Parts): Generator<string[]> {
  const format = timeFormatter(hasDates(forecastTable(dataset.graph, task)));
  const entityIds = dataset.ids(task.nodeType);
  const itemIds = dataset.ids(task.itemType);
  yield ["id", "time", "split", "target"];
  for (const name of SPLITS)
    for (const { snapshot, entities } of parts[name])
      for (const entity of entities) {
        const items = Array.from(snapshot.wanted(entity), (item) => itemIds.idOf(item));
        yield [entityIds.idOf(entity), format(snapshot.time), name, items.sort().join(LABEL_SEPARATOR)];
      }
}

function unseenLists(dataset: GraphWithIds, task: ListSpec, parts: Parts, seen: Uint8Array): UnseenExamples {
  const { graph } = dataset;
  const used = [...parts.train, ...parts.val].at(-1)?.snapshot.time ?? -Infinity;
  const last = Math.max(used, lastSeenTime(dataset, task, seen));
  const windows = parts.test.filter(({ snapshot }) => snapshot.time > last);
  const groups = windows.map(({ snapshot, entities }) => ({
    asOf: snapshot.time,
    sources: entities,
    wanted: (entity: number) => snapshot.wanted(entity),
  }));
  return {
    count: countExamples(windows),
    after: timeFormatter(hasDates(forecastTable(graph, task)))(last),
    score: listScorer(groups, {
      sourceIds: dataset.ids(task.nodeType),
      itemIds: dataset.ids(task.itemType),
      itemCount: nodeSet(graph, task.itemType).count,
      repeats: task.repeats,
    }),
  };
}

function nothingToLearn({ itemType, repeats }: ListSpec): Error {
  const fault = `No training window has a row of a "${itemType}" that existed at its start${repeats ? "" : " and was new to its entity"}.`;
  const advice = repeats ? "Shorten task.forecast.window, or upload more history." : "Set task.repeats to true.";
  return unworkable("no-examples", repeats ? "/task/forecast" : "/task/repeats", `${fault} ${advice}`);
}

export function prepareLists(prepared: TrainSpec, setting: TaskSetting): Examples {
  const { dataset } = setting;
  const task = listTask(prepared);
  const ids = dataset.ids(task.nodeType);
  const plan = { ...prepared, trainsOnAll: setting.trainsOnAll, earlierParts: setting.earlierParts };
  const made = forecastExamples(dataset.graph, plan, (entity) => ids.idOf(entity));
  const data = listData(dataset, task, made.rows);
  // The order goes by ids, so that no later row moves it. Any first few of a window's entities are a fair sample.
  const keys = nodeKeys({ data: dataset.graph, idOf: (_, entity) => ids.idOf(entity) }, task.nodeType);

  function windowsOf(part: SplitName): ListWindow[] {
    const byTime = new Map<number, number[]>();
    for (const [i, time] of made.times.entries())
      if (made.split[i] === SPLIT_CODES[part] && !byTime.get(time)?.push(made.entities[i]))
        byTime.set(time, [made.entities[i]]);
    const windows = Array.from(byTime, ([time, entities]) => {
      const snapshot = new Snapshot(data, time);
      const kept = task.repeats ? entities : entities.filter((entity) => snapshot.wanted(entity).size > 0);
      return { snapshot, entities: Int32Array.from(kept).sort((a, b) => keys[a] - keys[b] || a - b) };
    });
    return windows
      .filter(({ snapshot, entities }) => snapshot.items.length > 0 && entities.length > 0)
      .sort((a, b) => a.snapshot.time - b.snapshot.time);
  }

  const parts = { train: windowsOf("train"), val: windowsOf("val"), test: windowsOf("test") };
  const teaches = ({ snapshot, entities }: ListWindow): boolean =>
    entities.some((entity) => snapshot.placesOf(snapshot.wanted(entity)).length > 0);
  if (!parts.train.some(teaches)) throw nothingToLearn(task);
  return {
    trainCount: countExamples(parts.train),
    parts: made.timeParts,
    unseen: (seen) => unseenLists(dataset, task, parts, seen),
    splitTable: () => splitLines(dataset, task, parts),
    build: (spec, options) => createListTask(spec, setting, options, parts, made.warnings),
  };
}
