import type { TrainRequest } from "../job-request.js";
import type { SplitSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { NodeTypeReport } from "../report.js";
import type { SplitSize } from "../requests/task.js";
import { parseTime } from "../times.js";
import { findColumn } from "./look-up.js";

export const SPLITS = ["train", "val", "test"] as const;
export type SplitName = (typeof SPLITS)[number];

const SHARES = { train: 0.6, val: 0.2, test: 0.2 };
const ROUNDING = 1e-9;

const exactSize = ({ count, fraction = 0 }: SplitSize, total: number): number => count ?? fraction * total;

/** Counts are met exactly. Fractions are rounded in favour of training, which gets a node if it has any share. */
export function splitSizes(split: Record<SplitName, SplitSize>, total: number): Record<SplitName, number> {
  const room = SPLITS.reduce((left, name) => left - (split[name].count ?? 0), total);
  const [train, val, test] = SPLITS.map((name) => (split[name].fraction ?? 0) * total);
  const end = (least: number, exact: number): number => Math.min(room, Math.max(least, Math.round(exact)));
  const afterTrain = end(Math.ceil(train - ROUNDING), train);
  const afterVal = end(afterTrain, train + val);
  return {
    train: split.train.count ?? afterTrain,
    val: split.val.count ?? afterVal - afterTrain,
    test: split.test.count ?? end(afterVal, train + val + test) - afterVal,
  };
}

/** The column of the examples' times, if they have any. */
export const timeColumnOf = ({ time }: { time?: string }, split: SplitSpec): string | undefined =>
  split.kind === "time" ? split.column : time;

/** The times after a stored model's training are shared out in thirds: for training, validation and the test. */
export const LATER_SHARES = 3;

/** Such a split is taken at its word, whatever a stored model was trained on. */
export const namesHeldOutTimes = ({ val, test }: SplitSpec & { kind: "time" }): boolean =>
  val?.from !== undefined || test?.from !== undefined;

export const refuseSplit = (detail: string): Error => unworkable("unusable-split", "/split", detail);

/** The parts without a size share the rest of `total` items, in the proportions of `shares`. */
export function resolveSizes(
  request: Partial<Record<SplitName, SplitSize>>,
  total: number,
  shares: Record<SplitName, number>,
  [item, state]: [string, string],
): Record<SplitName, SplitSize> {
  const taken = SPLITS.reduce((sum, name) => sum + exactSize(request[name] ?? {}, total), 0) / total;
  if (taken > 1 + ROUNDING) {
    throw refuseSplit(
      `The split asks for ${Math.ceil(taken * total)} ${item}s, and ${total} are ${state}. Lower its sizes.`,
    );
  }
  const open = SPLITS.reduce((sum, name) => sum + (request[name] ? 0 : shares[name]), 0);
  const [train, val, test] = SPLITS.map(
    (name) => request[name] ?? { fraction: Number(((Math.max(0, 1 - taken) * shares[name]) / open).toPrecision(12)) },
  );
  if (splitSizes({ train, val, test }, total).train === 0)
    throw refuseSplit(`The split leaves no ${item} to train on. Raise split.train.`);
  return { train, val, test };
}

export function timeSplit(
  request: NonNullable<TrainRequest["split"]>,
  column: string,
  total: number,
  shares: Record<SplitName, number>,
  words: [string, string],
): SplitSpec {
  const starts = SPLITS.flatMap((name) => {
    const from = request[name]?.from;
    const time = typeof from === "string" ? parseTime(from) : from;
    if (from === undefined || time !== undefined) return time ?? [];
    throw refuseSplit(`split.${name}.from is "${from}". Give a number, or a date such as "2024-03-01".`);
  });
  if (starts.length === 0) return { kind: "time", column, ...resolveSizes(request, total, shares, words) };
  if (starts.some((time, i) => i > 0 && time <= starts[i - 1]))
    throw refuseSplit("Each part must start after the one before it. Order the times as train, val, test.");
  const { train, val = { fraction: shares.val }, test = { fraction: shares.test } } = request;
  return { kind: "time", column, ...(train && { train }), val, test };
}

function splitColumn(nodes: NodeTypeReport, name: string | undefined, holds: string): string {
  if (name === undefined) throw refuseSplit(`Name the column of ${holds} in split.column.`);
  if (findColumn(nodes, name, "/split/column").width === 1) return name;
  throw refuseSplit(`Column "${name}" is a vector. Name a column of ${holds} in split.column.`);
}

/** Examples that all have one time, as a snapshot's labels do, cannot be split by it. */
function hasSeveralTimes({ time, columns }: NodeTypeReport): boolean {
  const column = columns.find(({ name }) => name === time);
  return column !== undefined && column.distinct !== 1;
}

/** `labelled` counts the rows that have a target. With `byTime`, rows that have times are by default split by them. */
export function resolveSplit(
  request: TrainRequest["split"] = {},
  nodes: NodeTypeReport,
  labelled: number,
  seed: number,
  byTime = false,
  item = "node",
): { split: SplitSpec; trainCount: number } {
  const sized = SPLITS.filter((name) => request[name]);
  const timed = sized.some((name) => request[name]?.from !== undefined);
  const words: [string, string] = [item, "labelled"];
  const unseeded = request.seed === undefined;
  const usual = nodes.split && sized.length === 0 ? "given" : byTime && hasSeveralTimes(nodes) ? "time" : "random";
  const kind = request.kind ?? (timed ? "time" : unseeded ? usual : "random");
  if (kind === "scaffold") throw refuseSplit('Only molecules have scaffolds. Set split.kind to "random" or "group".');
  if (kind === "time") {
    const split = timeSplit(
      request,
      splitColumn(nodes, request.column ?? nodes.time, "times"),
      labelled,
      SHARES,
      words,
    );
    return {
      split,
      trainCount: request.train?.count ?? Math.ceil((request.train?.fraction ?? SHARES.train) * labelled),
    };
  }
  if (timed) throw refuseSplit('Only a time split takes `from`. Set split.kind to "time".');
  if (request.column !== undefined && kind !== "group")
    throw refuseSplit('split.column needs to know what it holds. Set split.kind to "time" or "group".');
  if (kind === "given") {
    if (!nodes.split) throw refuseSplit('The dataset came without a split. Set split.kind to "random".');
    if (sized.length > 0)
      throw refuseSplit(`A given split has its own sizes. Drop split.${sized[0]}, or set kind to "random".`);
    if (nodes.split.train === 0)
      throw refuseSplit(`The given split has no "train" ${item}. Set split.kind to "random".`);
    return { split: { kind }, trainCount: Math.min(nodes.split.train, labelled) };
  }

  const sizes = resolveSizes(request, labelled, SHARES, words);
  const shared = { ...sizes, seed: request.seed ?? seed };
  return {
    split:
      kind === "group"
        ? { kind, column: splitColumn(nodes, request.column, "groups"), ...shared }
        : { kind, ...shared },
    trainCount: splitSizes(sizes, labelled).train,
  };
}
