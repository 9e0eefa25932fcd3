// What a snapshot's rows say is stored. The schema may be an older release's, so these are plain queries.
import type { QueryRunner } from "typeorm";
import type { DatasetRow, JobRow } from "../entities.js";

export interface Inventory {
  datasets: Pick<DatasetRow, "id" | "project" | "name" | "version" | "status">[];
  jobs: Pick<JobRow, "id" | "project" | "status" | "attempt" | "checkpoint">[];
}

export async function readInventory(runner: QueryRunner): Promise<Inventory> {
  return {
    datasets: await runner.query("SELECT id, project, name, version, status FROM datasets ORDER BY ordinal"),
    jobs: await runner.query("SELECT id, project, status, attempt, checkpoint FROM jobs ORDER BY ordinal"),
  };
}

/** The name of the data directory's marker file, if the database has one and it has been written. */
export async function readMarker(runner: QueryRunner): Promise<string | undefined> {
  const [{ found }] = await runner.query("SELECT to_regclass('data_marker') IS NOT NULL AS found");
  return found ? (await runner.query("SELECT name FROM data_marker WHERE written"))[0]?.name : undefined;
}

/** For a caller that writes the file before it commits. */
export async function claimMarker(runner: QueryRunner): Promise<string> {
  await runner.query("UPDATE data_marker SET written = true");
  return (await runner.query("SELECT name FROM data_marker"))[0].name;
}

/** The number of models, and a sentence for each that is damaged. The database does the hashing. */
export async function checkModels(runner: QueryRunner): Promise<{ count: number; damage: string[] }> {
  const models: { id: string; project: string; name: string; version: number; whole: boolean }[] = await runner.query(
    `SELECT id, project, name, version,
       (SELECT coalesce(sum(octet_length(c.bytes)) = models.bytes AND max(position) = count(*) - 1
                        AND bool_and(sha256(c.bytes) IS NOT DISTINCT FROM c.sha256), false)
        FROM model_chunks c WHERE model_id = models.id) AS whole
     FROM models ORDER BY ordinal`,
  );
  const damage = models
    .filter(({ whole }) => !whole)
    .map(
      ({ id, project, name, version }) =>
        `Model ${name}@${version} (${id}) of project ${project}: its bytes in the database do not match their checksums.`,
    );
  return { count: models.length, damage };
}
