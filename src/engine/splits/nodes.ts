import { refuseSplit, SPLITS, type SplitName } from "../../spec/defaults/split.js";
import type { SplitSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import { rowsUpTo } from "../graph/block.js";
import { readCells } from "../graph/columns/cells.js";
import { readTimes } from "../graph/columns/times.js";
import { type NodeSet, SPLIT_CODES } from "../graph/data.js";
import { keyOf, shuffled } from "../random.js";
import { pick } from "../ranks/share.js";
import { viewArray } from "../storage/arrays.js";
import { trainedItems } from "./later-times.js";
import { partAt, partStarts, partsByGroup, partsInOrder } from "./order.js";

/** Labelled nodes only, each part in rising order. */
export type Split = Record<SplitName, Int32Array>;

/** A shuffle in which every run holds the strata in their proportions, and which starts with one node of each. */
function stratifiedOrder(rows: Int32Array, strata: Int32Array, key: number): Int32Array {
  const order = shuffled(rows, key);
  const sizes = new Float64Array(rows.reduce((most, row) => Math.max(most, strata[row]), 0) + 1);
  for (const row of rows) sizes[strata[row]]++;
  const seen = new Float64Array(sizes.length);
  // How far through its stratum a node comes, in the high 21 bits, and its place in the shuffle in the low 31.
  const keys = Float64Array.from(order, (row, i) => {
    const rank = seen[strata[row]]++;
    return Math.floor((rank === 0 ? 0 : (rank + 0.5) / sizes[strata[row]]) * 2 ** 21) * 2 ** 31 + i;
  });
  return Int32Array.from(keys.sort(), (sorted) => order[sorted % 2 ** 31]);
}

function partsByTime(
  nodes: NodeSet,
  rows: Int32Array,
  spec: SplitSpec & { kind: "time" },
  item: string,
  earlier?: Uint8Array,
  delay?: number,
): Uint8Array {
  const all = readTimes(nodes, spec.column);
  const times = Float64Array.from(rows, (row) => all?.[row] ?? Number.NaN);
  if (times.includes(Number.NaN))
    throw refuseSplit(`Column "${spec.column}" is blank for some labelled ${item}s. Fill it in, or split another way.`);
  const starts = partStarts(times, spec, trainedItems(times, earlier, delay));
  const parts = Uint8Array.from(times, (time) => partAt(time, starts));
  if (parts.length === 0 || parts.includes(SPLIT_CODES.train)) return parts;
  const reason = `No labelled ${item} is early enough to train on, by column "${spec.column}". Equal times stay in one part.`;
  throw refuseSplit(`${reason} Hold out less, or set split.kind to "random".`);
}

/** One of SPLIT_CODES for each of `count` nodes. */
export function partsOfNodes(split: Split, count: number): Uint8Array {
  const parts = new Uint8Array(count);
  for (const name of SPLITS) for (const row of split[name]) parts[row] = SPLIT_CODES[name];
  return parts;
}

/** `strata` is negative for a node without a target. All but a given split build on the nodes' `earlierParts`. */
export function splitNodes(
  nodes: NodeSet,
  strata: Int32Array,
  spec: SplitSpec,
  earlierParts?: Uint8Array,
  item = "node",
  labelDelay = 0,
): Split {
  const labelled = rowsUpTo(nodes.count).filter((row) => strata[row] >= 0);
  let parts: Int32Array[];
  if (spec.kind === "given") {
    const codes = viewArray(nodes.split ?? new Uint8Array(), Uint8Array);
    parts = SPLITS.map((name) => labelled.filter((row) => codes[row] === SPLIT_CODES[name]));
  } else {
    const earlier = earlierParts && Uint8Array.from(labelled, (row) => earlierParts[row]);
    let codes: Uint8Array;
    if (spec.kind === "time") codes = partsByTime(nodes, labelled, spec, item, earlier, labelDelay);
    else if (spec.kind === "group")
      codes = partsByGroup(pick(readCells(nodes, spec.column).codes, labelled), spec, earlier);
    else {
      const order = stratifiedOrder(rowsUpTo(labelled.length), pick(strata, labelled), keyOf(spec.seed, "split"));
      codes = partsInOrder(order, spec, earlier);
    }
    parts = SPLITS.map((name) => labelled.filter((_, i) => codes[i] === SPLIT_CODES[name]));
  }
  const [train, val, test] = parts;
  if (train.length === 0) {
    const detail = `No training ${item} has a target. Label some of them, or set split.kind to "random".`;
    throw unworkable("unusable-split", "/split", detail);
  }
  return { train, val, test };
}

/** Every part's rows as the training part. */
export function allTrained({ train, val, test }: Split): Split {
  const rows = new Int32Array(train.length + val.length + test.length);
  rows.set(train);
  rows.set(val, train.length);
  rows.set(test, train.length + val.length);
  return { train: rows.sort(), val: new Int32Array(), test: new Int32Array() };
}
