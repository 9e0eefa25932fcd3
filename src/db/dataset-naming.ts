// A bare name means its newest version, so an upload that was given no name joins only a dataset that it continues.
// The importer tells which one that is. Until it has, an upload whose file's stem is taken has a name of its own.
import type { EntityManager } from "typeorm";
import { withSuffix } from "../spec/names.js";
import type { DatasetRow } from "./entities.js";
import { lockNames, nextVersion } from "./versions.js";

type Upload = Pick<DatasetRow, "id" | "project" | "name" | "source">;
type Place = Pick<DatasetRow, "name" | "version">;

/** Each of them may have to be opened and compared. */
const MOST_NAMESAKES = 50;

/** Of an upload that was given no name: its first file's stem. */
const stemOf = ({ source }: Upload): string | undefined => (source as { stem?: string }).stem;

/** The stem, if the upload could not take it as its name. */
const contestedStem = (upload: Upload): string | undefined =>
  stemOf(upload) === upload.name ? undefined : stemOf(upload);

async function isTaken(manager: EntityManager, project: string, name: string): Promise<boolean> {
  const sql = "SELECT 1 FROM datasets WHERE project = $1 AND name = $2 AND status <> 'failed' LIMIT 1";
  return (await manager.query<unknown[]>(sql, [project, name])).length > 0;
}

/** The name and version under which an upload is queued. */
export async function placeUpload(manager: EntityManager, upload: Upload): Promise<Place> {
  const { id, project, name } = upload;
  if (stemOf(upload) !== undefined) {
    await lockNames(manager, "dataset", project);
    if (await isTaken(manager, project, name)) return { name: withSuffix(name, id), version: 1 };
  }
  return { name, version: await nextVersion(manager, "dataset", upload) };
}

/** The ids of the datasets that an upload may continue: the newest version of "edges", "edges-2" and so on. */
export async function namesakesOf(manager: EntityManager, upload: Upload): Promise<string[]> {
  const stem = contestedStem(upload);
  if (stem === undefined) return [];
  const rows = await manager.query<{ id: string }[]>(
    `SELECT id FROM (
       SELECT DISTINCT ON (name) id, ordinal FROM datasets
       WHERE project = $1 AND status = 'ready' AND (name = $2 OR substring(name FROM '^(.*-)[0-9]+$') = $3)
       ORDER BY name, version DESC
     ) newest ORDER BY ordinal DESC LIMIT $4`,
    [upload.project, stem, withSuffix(stem, ""), MOST_NAMESAKES],
  );
  return rows.map(({ id }) => id);
}

async function freshName(manager: EntityManager, project: string, stem: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : withSuffix(stem, String(number));
    if (!(await isTaken(manager, project, name))) return name;
  }
}

/** What changes in an imported upload's row, given the id of the dataset that it `continues`. */
export async function settleUpload(
  manager: EntityManager,
  upload: Upload,
  { continues, warnings }: { continues?: string; warnings: string[] },
): Promise<Partial<Place> & { warnings: string[] }> {
  const stem = contestedStem(upload);
  if (stem === undefined) return { warnings };
  const { project } = upload;
  await lockNames(manager, "dataset", project);
  const [earlier] = await manager.query<{ name: string }[]>("SELECT name FROM datasets WHERE id = $1", [continues]);
  const name = earlier?.name ?? (await freshName(manager, project, stem));
  const warning = `The dataset "${stem}" holds other data, so this one is called "${name}". Set "name" to choose for yourself.`;
  return {
    name,
    version: await nextVersion(manager, "dataset", { project, name }),
    warnings: name === stem ? warnings : [...warnings, warning],
  };
}
