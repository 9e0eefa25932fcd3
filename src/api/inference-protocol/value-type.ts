// Whether a regression's `values` are FP32 or FP64. The model decides, so that its metadata and every reply agree.
import { LRUCache } from "lru-cache";
import type { ModelRow } from "../../db/entities.js";
import type { ModelStore } from "../../db/model-store.js";
import { memberFiles } from "../../engine/network/ensemble-file.js";
import { isRegression } from "../../engine/targets/defaults.js";
import type { ValuesHead } from "../../engine/targets/head.js";
import { storedOffsets } from "../../engine/tasks/graph/model-file.js";
import type { Offsets } from "../../engine/tasks/graph/offsets.js";

export type ValueType = "FP32" | "FP64";

/** Up to this many deviations from zero, float32 resolves a thousandth of one. */
const MOST_DEVIATIONS = 10_000;
/** Of a large molecule, whose answer adds an offset for each. */
const ATOMS = 100;

export function valueTypeOf({ mean, deviation }: ValuesHead, offsets: (Offsets | null)[]): ValueType {
  const blurs = mean.some((own, t) => {
    const perAtom = Math.max(0, ...Object.values(offsets[t] ?? {}).map(Math.abs));
    return Math.abs(own) + ATOMS * perAtom > MOST_DEVIATIONS * deviation[t];
  });
  return blurs ? "FP64" : "FP32";
}

/** By id, since a stored model never changes. */
const known = new LRUCache<string, ValueType>({ max: 10_000 });

export async function readValueType(models: ModelStore, model: ModelRow): Promise<ValueType> {
  if (!isRegression(model.spec.task)) return "FP32";
  const remembered = known.get(model.id);
  if (remembered) return remembered;
  const metadata = await models.metadata(model);
  // An ensemble's members were trained on the same molecules, and so have the same offsets.
  const [member] = memberFiles({ metadata, tensors: {} });
  const type = valueTypeOf(JSON.parse(metadata["nodewise.head"]), storedOffsets(member));
  known.set(model.id, type);
  return type;
}
