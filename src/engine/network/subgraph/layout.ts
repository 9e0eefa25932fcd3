// Which relations such a model hears, and how wide each of its inputs is. All of it follows from its description.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { endsOf } from "../../../spec/defaults/typed.js";
import { sum } from "../../../spec/sums.js";
import { relationKey } from "../../graph/block.js";
import type { Direction, MessageRelation } from "../../graph/direction.js";
import { messageRelations } from "../../graph/direction.js";
import { readsEdges, typesByLayer } from "../../models/create.js";
import type { History, SubgraphDescription } from "./description.js";
import { routesFrom } from "./routes.js";
import { summaryWidth } from "./summaries.js";

/** The name of an edge example's own inputs among the scales. */
export const EXAMPLE = "";

/** A relation that carries messages. `table` is the key of the stored relation whose rows it has. */
export interface Channel extends MessageRelation {
  table: string;
  /** It is a reference between linked tables, whose rows the summaries count and whose edges have no inputs. */
  summarised: boolean;
  /** Its edges have ages: their own, or their sources'. */
  aged: boolean;
  /** The widths of the two parts of an edge's values: the summed columns, and the target. */
  summed: number;
  target: number;
}

export interface Layout {
  channels: Channel[];
  /** The types whose rows the model reads, and those of an example's one or two nodes. */
  types: string[];
  ends: string[];
  /** The key of the relation whose edges are the examples, where they have targets. */
  examples?: string;
  /** Whether counts and sums of each node's past are inputs. */
  counts: boolean;
  /** The width of a node's own earlier targets, where those are inputs. */
  nodeTarget: number;
  /** Whether it predicts links, which it tells apart mostly by their nodes' embeddings. */
  ranksLinks: boolean;
  /** Whether messages carry their edges' ages. For links they do only beside columns: alone, they cost more than they tell. */
  edgeInputs: boolean;
}

/** Whether it is known, and then a value for each class or column. */
export const targetWidth = ({ targets }: History): number =>
  targets.length === 0 ? 0 : 1 + sum(targets.map((target) => (target.kind === "category" ? target.values.length : 1)));

export function heardRelations(
  { relations, omitted = [], summaries }: Pick<History, "relations" | "omitted" | "summaries">,
  direction: Direction | undefined,
  ends: string[],
): MessageRelation[] {
  const kept = relations.filter(({ src, dst }) => !omitted.includes(src) && !omitted.includes(dst));
  const isKept = new Set(kept);
  const { down, up } = routesFrom(kept, ends);
  return messageRelations(relations, direction).filter(({ stored, forward, backward }) => {
    const relation = relations[stored];
    if (!summaries || !relation.reference) return isKept.has(relation);
    return (forward && down.includes(relation)) || (backward && up.includes(relation));
  });
}

export function layoutOf({ spec, history }: Pick<SubgraphDescription, "spec" | "history">): Layout {
  const { task, model, features } = spec;
  const { relations, times, summed } = history;
  const predicted = relations.findIndex((relation) => task.relation && isRelation(relation, task.relation));
  const examples = predicted >= 0 && task.target !== undefined ? relationKey(relations[predicted]) : undefined;
  const reverse = examples && relations[predicted].reverse;

  const ends = endsOf(task);
  const heard = readsEdges(model) ? heardRelations(history, model.direction, ends) : [];
  const channels = heard.map((relation): Channel => {
    // The examples' stored reverse is read from their own rows, which have the targets.
    const turned =
      reverse &&
      relation.stored !== predicted &&
      isRelation(relation, [relations[predicted].dst, reverse, relations[predicted].src]);
    const read = turned ? { ...relation, stored: predicted, forward: false, backward: true } : relation;
    const table = relationKey(relations[read.stored]);
    return {
      ...read,
      table,
      summarised: Boolean(history.summaries && relations[read.stored].reference),
      aged: Object.hasOwn(times, table) || Object.hasOwn(times, read.src),
      summed: summed[table]?.length ?? 0,
      target: table === examples ? targetWidth(history) : 0,
    };
  });
  const ranksLinks = ends.length > 1 && task.target === undefined;
  return {
    ranksLinks,
    edgeInputs: !ranksLinks || Boolean(features.edgeColumns?.length),
    channels,
    types: typesByLayer(model, channels, [...new Set(ends)])[0],
    ends,
    examples,
    counts: features.degree !== false,
    nodeTarget: task.relation || !readsEdges(model) ? 0 : targetWidth(history),
  };
}

/** The relations between an edge example's own two nodes that it may count. Without times its pair is hidden. */
export function pairChannels({ channels, examples, counts }: Layout, { timed }: History): Channel[] {
  return timed && counts ? channels.filter(({ table }) => table === examples) : [];
}

// The widths of the inputs that are made anew for each example. history.ts and inputs.ts write them in this order.

export const datesWidth = ({ dates }: History, table: string): number =>
  sum((dates[table] ?? []).map(({ cycles }) => 3 + 2 * cycles.length));

export const targetPastWidth = (target: number, timed: boolean): number => target && 1 + (target - 1) * (timed ? 3 : 2);

export function pastWidth({ aged, summed, target }: Channel, { clock, timed }: History): number {
  const windows = aged ? clock.windows.length : 0;
  return 1 + (aged ? 2 : 0) + windows + summed * (2 + windows) + targetPastWidth(target, timed);
}

export function madeWidths(layout: Layout, history: History): Record<string, number> {
  const { channels, types, ends, examples, counts, nodeTarget } = layout;
  const widths: Record<string, number> = {};
  for (const type of types) {
    const counted = counts ? channels.filter(({ dst, summarised }) => dst === type && !summarised) : [];
    const summaries = history.summaries?.filter((summary) => summary.type === type) ?? [];
    const pasts = [...counted.map((channel) => pastWidth(channel, history)), ...summaries.map(summaryWidth)];
    // The first says whether the node exists yet, so that no input is empty.
    widths[type] =
      1 + datesWidth(history, type) + sum(pasts) + (type === ends[0] ? targetPastWidth(nodeTarget, true) : 0);
  }
  for (const channel of channels) {
    const ages = channel.aged ? 1 + history.clock.windows.length : 0;
    widths[relationKey(channel)] =
      layout.edgeInputs && !channel.summarised ? ages + datesWidth(history, channel.table) + channel.target : 0;
  }
  if (examples !== undefined) {
    const pairs = pairChannels(layout, history).map((channel) => 2 + channel.summed + channel.target);
    widths[EXAMPLE] = 1 + datesWidth(history, examples) + sum(pairs);
  }
  return widths;
}
