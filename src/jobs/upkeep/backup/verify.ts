import os from "node:os";
import path from "node:path";
import { checkModels } from "../../../db/backup/inventory.js";
import { checkPart, countOf, listParts } from "./parts.js";
import { digestOnce } from "./shared-files.js";
import { withSnapshots } from "./snapshots.js";
import type { StoreSettings } from "./store.js";

export interface Findings {
  datasets: number;
  models: number;
  checkpoints: number;
  /** A sentence for each thing that is damaged. */
  damage: string[];
}

/** Reads every dataset, model and checkpoint, and compares it with its checksums. */
export function verify(settings: StoreSettings, signal?: AbortSignal): Promise<Findings> {
  const prefix = path.join(os.tmpdir(), "nodewise-verify-");
  const ifFull = "Set TMPDIR to a folder that has.";
  return withSnapshots(settings, { prefix, ifFull, signal }, async ({ data, take }) => {
    const { parts, models } = await take(async ({ runner }) => ({
      parts: await listParts(runner, data),
      models: await checkModels(runner),
    }));
    const digest = digestOnce(signal);
    const faults = new Map<string, string>();
    for (const part of parts) {
      await checkPart(data.root, part, digest).catch((error) => faults.set(part.path, error.message));
      signal?.throwIfAborted();
    }
    // What was deleted or replaced meanwhile is not damaged.
    const remaining = faults.size > 0 ? await take(({ runner }) => listParts(runner, data)) : [];
    const damaged = remaining.filter((part) => faults.has(part.path));
    return {
      datasets: countOf(parts, "dataset"),
      models: models.count,
      checkpoints: countOf(parts, "checkpoint"),
      damage: [...damaged.map((part) => `${part.owner}: ${faults.get(part.path)}`), ...models.damage],
    };
  });
}
