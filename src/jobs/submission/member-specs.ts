import { LRUCache } from "lru-cache";
import type { ModelRow } from "../../db/entities.js";
import type { ModelStore } from "../../db/model-store.js";
import { memberFiles } from "../../engine/network/ensemble-file.js";
import { storedSpec } from "../../engine/network/model-file.js";
import { hasMembers } from "../../spec/defaults/runs.js";
import type { TrainSpec } from "../../spec/job-spec.js";

/** By id, since a stored model never changes. */
const known = new LRUCache<string, TrainSpec[]>({ max: 1000 });

/** How each member of a stored model was trained. A plain model is its own only member. */
export async function memberSpecs(models: ModelStore, model: ModelRow): Promise<TrainSpec[]> {
  if (!hasMembers(model.spec)) return [model.spec];
  const specs =
    known.get(model.id) ?? memberFiles({ metadata: await models.metadata(model), tensors: {} }).map(storedSpec);
  known.set(model.id, specs);
  return specs;
}
