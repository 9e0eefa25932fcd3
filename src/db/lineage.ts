// Where a model came from and what was made from it. Its row remembers the ids, so deleting the others loses none.
import type { EntityManager } from "typeorm";
import type { Lineage } from "../spec/model-reply.js";
import type { ModelRow, VersionName } from "./entities.js";

async function exists(manager: EntityManager, table: "jobs" | "models", id: string): Promise<boolean> {
  return (await manager.query<unknown[]>(`SELECT 1 FROM ${table} WHERE id = $1`, [id])).length > 0;
}

/** A version and then each one's base. A deleted base ends the chain, since its own base went with its row. */
async function datasetChain(manager: EntityManager, id: string | null): Promise<Lineage["datasets"]> {
  const chain: Lineage["datasets"] = [];
  let base: VersionName | undefined;
  for (let next = id ?? undefined; next; next = base?.id) {
    const [row] = await manager.query<(VersionName & { source: { base?: VersionName } })[]>(
      "SELECT id, name, version, source FROM datasets WHERE id = $1",
      [next],
    );
    const known = row ?? base;
    if (known) chain.push({ id: known.id, name: known.name, version: known.version, deleted: !row });
    base = row?.source.base;
  }
  return chain;
}

export async function readLineage(manager: EntityManager, model: ModelRow): Promise<Lineage> {
  const { id, name, version, parent, jobId } = model;
  const job = async (own: string | null): Promise<Lineage["job"]> =>
    own === null ? null : { id: own, deleted: !(await exists(manager, "jobs", own)) };
  return {
    model: { id, name, version },
    imported: jobId === null,
    datasets: await datasetChain(manager, model.datasetId),
    job: await job(jobId),
    resumedFrom: await job(model.resumedFrom),
    from: parent && { ...parent, deleted: !(await exists(manager, "models", parent.id)) },
    derived: await manager.query(
      "SELECT id, name, version FROM models WHERE parent ->> 'id' = $1 OR resumed_from = $2 ORDER BY ordinal DESC",
      [id, jobId],
    ),
  };
}
