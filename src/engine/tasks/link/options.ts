// A link task's relation, negatives, loss and split.

import type { Static } from "#typebox";
import Type from "#typebox";
import { findNodeType, findRelation, isSymmetric, tripleOf } from "../../../spec/defaults/look-up.js";
import { refuseSplit, resolveSizes, SPLITS, splitSizes, timeSplit } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { SplitSpec, TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport, RelationReport } from "../../../spec/report.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { RELATION_OPTIONS, TARGET_OPTIONS } from "../../../spec/requests/task.js";
import { Count, string } from "../../../spec/schema.js";
import { checkMetric } from "../../targets/defaults.js";
import { isRegressionLoss } from "../../targets/loss-defaults.js";
import { checkLinkLabels } from "./labels.js";

export const MOST_GROUPS = 4096;

export const LINK_OPTIONS = {
  ...RELATION_OPTIONS,
  negatives: Count(
    0,
    1000,
    "How many random non-links are drawn for each link; 3 unless the batch shares its negatives",
  ),
  sharedNegatives: Count(
    0,
    65_536,
    "How many destinations all of a batch's links are compared with; 512 under `contrastive`",
  ),
  negativeGroups: Count(
    1,
    MOST_GROUPS,
    "Under `contrastive`, divide a batch into this many groups, each with its own shared negatives",
  ),
  sharedFrom: Type.Enum(["catalogue", "batch"], {
    ...string,
    description: "Whether shared negatives come from all destinations, or from the batch's",
  }),
  exclude: Type.Enum(["pair", "none", "self", "reverse-id", "reverse-types"], {
    ...string,
    description:
      "Which edges of the links that it predicts a batch may not read. `pair`, the default, hides all that join their ends. The others are DGL's",
  }),
  decoder: Type.Enum(["dot", "distmult", "neighbors"], {
    ...string,
    description: "How a link's two ends are scored. `neighbors` also reads what they have in common",
  }),
  loss: Type.Enum(["contrastive", "bce"], {
    ...string,
    description: "For links, `contrastive` is a softmax over cosines, and `bce` is binary cross-entropy",
  }),
  recency: Type.Boolean({
    description: "Let a link's score count its destination's recent links; true by default where links have times",
  }),
  temperature: Type.Number({ exclusiveMinimum: 0, description: "What the `contrastive` loss divides cosines by" }),
};

export type LinkRequest = TaskRequest & Partial<Static<Type.TObject<typeof LINK_OPTIONS>>>;
type Filled<Option extends keyof typeof LINK_OPTIONS> = Required<Pick<LinkRequest, Option>>;

/** What decides a link task's batches. */
export type LinkSampling = { kind: string; nodeType: string; negativeGroups?: number } & Filled<
  "relation" | "negatives" | "sharedNegatives" | "sharedFrom" | "exclude"
>;
/** It has a temperature under the contrastive loss. */
export type LinkSpec = LinkSampling & {
  metric: string;
  temperature?: number;
  repeats?: boolean;
  recency?: boolean;
} & Filled<"decoder" | "loss">;

export const linkTask = ({ task }: Pick<TrainSpec, "task">): LinkSpec => task as LinkSpec;

export const LINK_KIND = "link-prediction";
export const LINK_METRICS = ["recall_20", "ndcg_20", "auc", "mrr", "hits_10", "loss"];

const NEGATIVES = 3;
const SHARED_NEGATIVES = 512;
const TEMPERATURE = 0.15;
/** A list of 20 holds so much of such a catalogue that only its order tells models apart. */
const SMALL_CATALOGUE = 100;
const LINK_SHARES = { train: 0.8, val: 0.1, test: 0.1 };

const PAIRS: [string, string] = ["pair", "linked"];
const EVENTS: [string, string] = ["link", "timed"];

function checkExclusion(exclude: LinkSampling["exclude"], { src, name, dst, reverse }: RelationReport): void {
  const reason =
    exclude === "reverse-id" && src !== dst
      ? `joins two types, so its reverses lie in another relation. Set task.exclude to "reverse-types"`
      : exclude === "reverse-types" && reverse === undefined
        ? `has no reverse relation. Set task.exclude to "reverse-id"`
        : undefined;
  if (reason)
    throw unworkable("inapplicable-option", "/task/exclude", `The relation "${name}" ${reason}, or leave it out.`);
}

/** A request that names no kind of negatives gets `sharedByDefault` shared ones, or else uniform ones. */
export function resolveLinkSampling(request: LinkRequest, report: DatasetReport, sharedByDefault = 0): LinkSampling {
  const relation = findRelation(report, request.relation);
  if (relation.count === 0) {
    throw unworkable("no-links", "/task/relation", `The relation "${relation.name}" has no edges. Name another.`);
  }
  const stray = Object.keys(TARGET_OPTIONS).find((option) => request[option] !== undefined);
  if (stray) {
    const detail = `A link task predicts the edges of task.relation, and no column. Remove task.${stray}.`;
    throw unworkable("inapplicable-option", `/task/${stray}`, detail);
  }
  if ((request.nodeType ?? relation.src) !== relation.src) {
    const detail = `The links start from "${relation.src}", not "${request.nodeType}". Remove task.nodeType, or name another task.relation.`;
    throw unworkable("conflicting-options", "/task/nodeType", detail);
  }
  const { exclude = "pair", sharedFrom = "catalogue" } = request;
  checkExclusion(exclude, relation);
  const shared = request.sharedFrom ? SHARED_NEGATIVES : request.negatives ? 0 : sharedByDefault;
  const { sharedNegatives = shared, negatives = sharedNegatives > 0 ? 0 : NEGATIVES } = request;
  return {
    kind: LINK_KIND,
    relation: tripleOf(relation),
    nodeType: relation.src,
    negatives,
    sharedNegatives,
    ...(request.negativeGroups && { negativeGroups: request.negativeGroups }),
    sharedFrom,
    exclude,
  };
}

export function resolveLinkTask(request: LinkRequest, report: DatasetReport): LinkSpec {
  const { loss = "contrastive", decoder = "dot", temperature } = request;
  if (isRegressionLoss(loss)) {
    const detail = `task.loss "${loss}" applies to a regression. For links, set it to "contrastive" or "bce".`;
    throw unworkable("inapplicable-option", "/task/loss", detail);
  }
  if (loss === "bce" && temperature !== undefined) {
    const detail = 'task.temperature does not apply to the "bce" loss. Remove it, or set task.loss to "contrastive".';
    throw unworkable("inapplicable-option", "/task/temperature", detail);
  }
  if (loss === "bce" && (request.negativeGroups ?? 1) > 1) {
    const detail =
      'task.negativeGroups does not apply to the "bce" loss. Remove it, or set task.loss to "contrastive".';
    throw unworkable("inapplicable-option", "/task/negativeGroups", detail);
  }
  const sampling = resolveLinkSampling(request, report, loss === "contrastive" ? SHARED_NEGATIVES : 0);
  checkLinkLabels(findRelation(report, sampling.relation));
  if (sampling.negatives + sampling.sharedNegatives === 0) {
    const detail = "Without negatives there is nothing to learn. Raise task.negatives or task.sharedNegatives.";
    throw unworkable("no-negatives", "/task/negatives", detail);
  }
  const destinations = findNodeType(report, sampling.relation[2], "/task/relation").count;
  return {
    ...sampling,
    metric: checkMetric(
      request.metric ?? (destinations <= SMALL_CATALOGUE ? "ndcg_20" : "recall_20"),
      LINK_KIND,
      LINK_METRICS,
    ),
    decoder,
    loss,
    ...(loss === "contrastive" && { temperature: temperature ?? TEMPERATURE }),
  };
}

/** Where the report does not know the edges' times, any repeat may be a later one. */
export const recurringCount = ({ recurring, repeats = 0 }: RelationReport): number => recurring ?? repeats;

type SplitRequest = NonNullable<TrainRequest["split"]>;

function checkColumn({ name, columns }: RelationReport, column: string | undefined, holds: string): string {
  if (column !== undefined && columns.some((own) => own.name === column && own.width === 1)) return column;
  const lacks = column === undefined ? `no column of ${holds}` : `no column "${column}"`;
  const known =
    columns.length > 0
      ? `Set split.column to one of ${columns.map((own) => `"${own.name}"`).join(", ")}`
      : "Upload one";
  throw unworkable(
    "unknown-column",
    "/split/column",
    `The "${name}" edges have ${lacks}. ${known}, or set split.kind to "random".`,
  );
}

/**
 * With `byTime`, links that have times are by default split by them. With `repeats`, a time split deals out events.
 * `trainCount` is an estimate: the report cannot tell loops and mirror images, or when edges were made.
 */
export function resolveLinkSplit(
  request: SplitRequest = {},
  relation: RelationReport,
  seed: number,
  { byTime = false, repeats = false } = {},
): { split: SplitSpec; trainCount: number } {
  const pairs = Math.ceil((relation.count - (relation.repeats ?? 0)) / (isSymmetric(relation) ? 2 : 1));
  const sized = SPLITS.filter((name) => request[name]);
  const marked = relation.columns.find(({ name, type }) => type === "category" && name.toLowerCase() === "split")?.name;
  const timed = sized.some((name) => request[name]?.from !== undefined) || (request.column ?? marked) !== marked;
  const implied = marked && sized.length === 0 ? "given" : byTime && relation.time !== undefined ? "time" : "random";
  const kind = request.kind ?? (timed ? "time" : request.seed === undefined ? implied : "random");
  if (kind === "group" || kind === "scaffold")
    throw refuseSplit(`Links are not split by ${kind}. Set split.kind to "random" or "time".`);
  const usual = Math.ceil(LINK_SHARES.train * pairs);
  if (kind === "time") {
    const items = pairs + (repeats ? Math.ceil(recurringCount(relation) / (isSymmetric(relation) ? 2 : 1)) : 0);
    const column = checkColumn(relation, request.column ?? relation.time, "times");
    const split = timeSplit(request, column, items, LINK_SHARES, repeats ? EVENTS : PAIRS);
    return { split, trainCount: request.train?.count ?? Math.ceil(LINK_SHARES.train * items) };
  }
  if (kind === "given") {
    if (sized.length > 0)
      throw refuseSplit(`A given split has its own sizes. Drop split.${sized[0]}, or set kind to "random".`);
    return { split: { kind, column: checkColumn(relation, request.column ?? marked, "splits") }, trainCount: usual };
  }
  if (timed)
    throw refuseSplit('A random split reads no column and no times. Remove them, or set split.kind to "time".');
  const sizes = resolveSizes(request, pairs, LINK_SHARES, PAIRS);
  return { split: { kind, ...sizes, seed: request.seed ?? seed }, trainCount: splitSizes(sizes, pairs).train };
}
