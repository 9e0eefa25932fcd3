// A model's own threshold, which is kept in its file.

import { LRUCache } from "lru-cache";
import type { ModelRow } from "../db/entities.js";
import type { ModelStore } from "../db/model-store.js";
import { storedHead } from "../engine/network/ensemble-file.js";
import { describeThreshold } from "../engine/targets/head.js";
import type { Model } from "../spec/model-reply.js";
import { Problem } from "../spec/problem.js";

type Found = Pick<Model, "threshold">;

/** By id, since a stored model never changes. */
const known = new LRUCache<string, Found>({ max: 10_000 });

export async function readThreshold(models: ModelStore, model: ModelRow): Promise<Found> {
  if (model.classes.length !== 2 || model.spec.task.threshold === undefined) return {};
  try {
    const found = known.get(model.id) ?? describeThreshold(storedHead({ metadata: await models.metadata(model) }));
    known.set(model.id, found);
    return found;
  } catch (error) {
    // A model whose file is damaged, or has just been deleted, must not fail a list.
    if (error instanceof Problem) return {};
    throw error;
  }
}
