// A job's spec, tags and figures in the names, lengths and batches that MLflow accepts.
import type { JobSpec } from "../spec/job-spec.js";
import type { Scalars } from "./scalars.js";

export interface Pair {
  key: string;
  value: string;
}

const BATCH = { metrics: 1000, params: 100, tags: 100 } as const;
/** Of 250, with room for a suffix. */
const KEY_LENGTH = 240;
const VALUE_LENGTH = 6000;

/** MLflow may use a key as a path, so it takes none that a path would spell otherwise. */
function legalKey(key: string): string {
  const plain = key.slice(0, KEY_LENGTH).replace(/[^\p{L}\p{N}_.\- /]/gu, "_");
  return plain.replace(/(?<=^|\/)[./]|\/$/g, "_") || "_";
}

/** Half a surrogate pair or a NUL would fail in MLflow's database. */
const wellFormed = (text: string): string => text.replace(/[\p{Cs}\0]/gu, "\ufffd");

/** Keys that become the same are numbered. */
export function pairs(entries: [string, string][]): Pair[] {
  const found = new Map<string, string>();
  for (const [given, value] of entries) {
    let key = legalKey(given);
    for (let copy = 2; found.has(key); copy++) key = `${legalKey(given)}_${copy}`;
    found.set(key, wellFormed(value.slice(0, VALUE_LENGTH)));
  }
  return [...found].map(([key, value]) => ({ key, value }));
}

function flatten(value: unknown, key: string): [string, string][] {
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return [[key, typeof value === "string" ? value : JSON.stringify(value)]];
  }
  return Object.entries(value).flatMap(([name, item]) => flatten(item, key ? `${key}.${name}` : name));
}

/** Like `model.hidden`. The webhook is left out, since its URL may hold a secret. */
export const paramsOf = (spec: JobSpec): Pair[] => pairs(flatten({ ...spec, tags: undefined, webhook: undefined }, ""));

/** A job's own tags cannot pass for MLflow's, or for those by which its run is found. */
export const tagsOf = (tags: Record<string, string>): Pair[] =>
  pairs(Object.entries(tags).map(([key, value]) => [/^(mlflow|nodewise)\./i.test(key) ? `tags.${key}` : key, value]));

/** Without NaN: MLflow refuses a batch that repeats one, so a turn that failed half way could never be made again. */
export function metricsOf(moments: Scalars[]): object[] {
  return moments.flatMap(({ step, time, values }) =>
    values
      .filter(([, value]) => !Number.isNaN(value))
      .map(([name, value]) => ({ key: legalKey(name), value, timestamp: time, step })),
  );
}

/** Bodies for runs/log-batch. */
export function* batches(kind: keyof typeof BATCH, items: object[]): Generator<object> {
  for (let at = 0; at < items.length; at += BATCH[kind]) yield { [kind]: items.slice(at, at + BATCH[kind]) };
}
