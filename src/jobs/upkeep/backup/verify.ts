import { checkModels } from "../../../db/backup/inventory.js";
import { inLongTransaction } from "../../../db/backup/tables.js";
import { checkPart, countOf, listParts, type Part } from "./parts.js";
import { readStore, type StoreSettings } from "./store.js";

export interface Findings {
  datasets: number;
  models: number;
  checkpoints: number;
  /** A sentence for each thing that is damaged. */
  damage: string[];
}

/** Reads every dataset, model and checkpoint, and compares it with its checksums. */
export function verify(settings: StoreSettings): Promise<Findings> {
  return readStore(settings, async (source, data) => {
    const list = (): Promise<Part[]> => inLongTransaction(source, "snapshot", (runner) => listParts(runner, data));
    const parts = await list();
    const faults = new Map<string, string>();
    for (const part of parts) await checkPart(data.root, part).catch((error) => faults.set(part.path, error.message));
    // What was deleted or replaced meanwhile is not damaged.
    const damaged = (await list()).filter(({ path }) => faults.has(path));
    const models = await inLongTransaction(source, "snapshot", checkModels);
    return {
      datasets: countOf(parts, "dataset"),
      models: models.count,
      checkpoints: countOf(parts, "checkpoint"),
      damage: [...damaged.map(({ owner, path }) => `${owner}: ${faults.get(path)}`), ...models.damage],
    };
  });
}
