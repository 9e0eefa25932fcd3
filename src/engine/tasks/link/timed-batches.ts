// Batches of links that follow one another in time. A batch reads the graph as of its first link, so its nodes share rows.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { rowsUpTo } from "../../graph/block.js";
import { firstLater } from "../../graph/timeline.js";
import { below, hash, keyOf, shuffled } from "../../random.js";
import type { BatchRequest } from "../task.js";
import type { Links } from "./batches.js";
import { linkTask } from "./options.js";
import type { TimedLinks } from "./timed-links.js";

/** Training links that are read at one time. The catalogue then has `existing` nodes. */
interface Period {
  time: number;
  existing: number;
  /** Those whose destination exists. One that the link itself brings into being could not have been offered. */
  items: Int32Array;
}

export class TimedBatches {
  /** The earliest links are the short batch, if there is one. Like any short batch, it comes last. */
  private readonly periods: Period[] = [];
  private order = { epoch: 0, periods: new Int32Array() as Int32Array };

  constructor(
    private readonly spec: TrainSpec,
    private readonly links: TimedLinks,
  ) {
    const { train, catalogue, symmetric } = links;
    const { batchSize, dropLast } = spec.sampler;
    for (let to = train.times.length; to > 0; to -= batchSize) {
      const from = Math.max(0, to - batchSize);
      const time = train.times[from];
      const existing = firstLater(catalogue.births, time, 0, catalogue.births.length);
      const exists = (node: number): boolean => catalogue.places[node] < existing;
      const items = rowsUpTo(to - from)
        .map((i) => from + i)
        .filter((i) => exists(train.destinations[i]) || (symmetric && exists(train.sources[i])));
      this.periods.push({ time, existing, items });
    }
    const visited = dropLast ? this.periods.slice(0, Math.max(1, this.fullCount)) : this.periods;
    if (visited.some(({ items }) => items.length > 0)) return;
    const reason = "No training link leads to a node that existed before its batch, so there is nothing to learn from.";
    const advice = 'Lower sampler.batchSize, or set task.asOf to "end" to read the whole graph.';
    throw unworkable("no-edges-yet", "/task/asOf", `${reason} ${advice}`);
  }

  /** The latest time at which a batch reads the graph. */
  get lastTime(): number {
    return this.periods[0].time;
  }

  private get fullCount(): number {
    return Math.floor(this.links.train.times.length / this.spec.sampler.batchSize);
  }

  periodOf({ epoch, from }: BatchRequest): Period {
    if (this.order.epoch !== epoch)
      this.order = { epoch, periods: shuffled(rowsUpTo(this.fullCount), keyOf(this.spec.seed, "order", epoch)) };
    const place = Math.floor(from / this.spec.sampler.batchSize);
    return this.periods[this.order.periods[place] ?? place];
  }

  /** At most `most` of the periods that have links, evenly spaced. */
  spread(most: number): Period[] {
    const used = this.periods.filter(({ items }) => items.length > 0);
    const length = Math.min(most, used.length);
    return Array.from({ length }, (_, i) => used[Math.floor((i * used.length) / length)]);
  }

  /** A period's positives, and negatives among the nodes that exist by then. */
  draw({ items, existing }: Period, index: number): Links {
    const { train, catalogue, symmetric } = this.links;
    const { seed } = this.spec;
    const task = linkTask(this.spec);
    const flipKey = keyOf(seed, "flips", index);
    const exists = (node: number): boolean => catalogue.places[node] < existing;
    const isTurned = (i: number): boolean =>
      symmetric && exists(train.sources[i]) && (!exists(train.destinations[i]) || hash(flipKey, i) < 0);
    const sources = items.map((i) => (isTurned(i) ? train.destinations : train.sources)[i]);
    const destinations = items.map((i) => (isTurned(i) ? train.sources : train.destinations)[i]);
    const offered = catalogue.nodes.subarray(0, existing);
    const drawFrom = (pool: Int32Array, purpose: string, count: number): Int32Array => {
      const key = keyOf(seed, purpose, index);
      return new Int32Array(count).map((_, i) => pool[below(key, i, pool.length)]);
    };
    return {
      sources,
      destinations,
      negatives: drawFrom(offered, "negatives", items.length * task.negatives),
      shared: drawFrom(task.sharedFrom === "batch" ? destinations : offered, "shared", task.sharedNegatives),
    };
  }
}
