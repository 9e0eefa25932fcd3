import type { EntityManager } from "typeorm";
import { Problem } from "../spec/problem.js";
import type { VersionedRow } from "./entities.js";

const LISTED = 100;

/** Throws a 409 that lists the models, aliases and unfinished jobs that need a dataset or model. Call with its row locked. */
export async function assertUnused(manager: EntityManager, { id, name, version }: VersionedRow): Promise<void> {
  const users = await manager.query<{ value: string; detail: string }[]>(
    `SELECT id AS value, format('Model %s@%s was %s it. Delete the model.', name, version,
         CASE WHEN job_id IS NULL THEN 'imported for' ELSE 'trained on' END) AS detail
       FROM models WHERE dataset_id = $1
     UNION ALL
     SELECT name || '@' || alias, format('The alias "%s" points at it. Move the alias, or delete it.', alias)
       FROM model_aliases WHERE model_id = $1
     UNION ALL
     SELECT id, format('Job %s is %s. Cancel it, or let it end.', id, status)
       FROM jobs WHERE status IN ('queued', 'running') AND $1 IN (dataset_id, model_id)
     LIMIT ${LISTED}`,
    [id],
  );
  if (users.length === 0) return;
  const others = users.length > 1 ? " and others, listed in errors" : "";
  const detail = `${name}@${version} is needed by ${users[0].value}${others}. ${users[0].detail}`;
  throw new Problem(409, "in-use", detail, users);
}
