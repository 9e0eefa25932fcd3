// An alias moves only once its new version is loaded, so that no request waits for that.

import type { ModelRow } from "../db/entities.js";
import type { AliasName } from "../db/model-aliases.js";
import { taskOf } from "../engine/tasks/table.js";
import { Problem } from "../spec/problem.js";
import { blameDeletion } from "./deleted.js";
import { checkMemory } from "./prediction.js";
import type { Services } from "./services.js";

export interface AliasMove {
  version: number;
  load?: boolean;
  expected?: number | null;
}

/** A graph's model that was imported without a dataset is loaded on whichever a request names. */
const canLoad = ({ datasetId, spec }: ModelRow): boolean =>
  datasetId !== null || taskOf(spec.task).serving.inputs.includes("smiles");

function notMoved(error: unknown, { name, alias }: AliasName, version: number): unknown {
  if (!(error instanceof Problem)) return error;
  const detail = `${name}@${version} could not be loaded, so the alias "${alias}" was not moved. ${error.message} To move it without loading, send "load": false.`;
  return new Problem(error.status, error.code, detail, error.errors);
}

/** Gives the id that the alias now means. */
export async function moveAlias(
  services: Services,
  alias: AliasName,
  { version, load = true, expected }: AliasMove,
  signal: AbortSignal,
): Promise<string> {
  const { models, changes } = services.database;
  const { project, name } = alias;
  const point = (): Promise<string> => models.aliases.point(alias, version, expected);
  const model = await models.read(project, `${name}@${version}`);
  if (!load || !canLoad(model)) return point();
  const replaces = await models.aliases.target(alias);
  let isLoaded = false;
  try {
    checkMemory(services, model);
    if (replaces) changes.announce(`successor:${replaces}/${model.id}/${project}`);
    return await services.predictor.preload(model, { signal, replaces }, () => {
      isLoaded = true;
      return point();
    });
  } catch (error) {
    if (isLoaded) throw error;
    return blameDeletion(
      services.database,
      { model: model.id, dataset: model.datasetId },
      notMoved(error, alias, version),
    );
  }
}

/** While another server loads an alias's new version, this one does too, if it serves the old. */
export function followAliasMoves(services: Services): void {
  const { database, predictor } = services;
  async function follow(announcement: string): Promise<void> {
    const [replaces, id, project] = announcement.split("/");
    if (!predictor.holds(replaces)) return;
    const model = await database.models.get(project, id);
    checkMemory(services, model);
    await predictor.preload(model, { replaces }, async () => {});
  }
  // A load that fails here is tried again, and reported, by the first request for that version.
  database.changes.onRelayed("successor:", (announcement) => void follow(announcement).catch(() => {}));
}
