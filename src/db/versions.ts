// Named, numbered resources: handing out version numbers, and finding the row that a reference means.
import type { EntityManager, Repository } from "typeorm";
import { Problem } from "../spec/problem.js";
import type { VersionedRow, VersionName } from "./entities.js";
import { isId } from "./ids.js";

type Resource = "dataset" | "model";
type Target = { id: string } | { name: string; version?: number } | { name: string; alias: string };

/** The counter outlives the rows, so a deleted version's number never comes back. */
export async function nextVersion(
  manager: EntityManager,
  resource: Resource,
  { project, name }: Pick<VersionedRow, "project" | "name">,
): Promise<number> {
  const [{ version }] = await manager.query<{ version: number }[]>(
    `INSERT INTO version_counters VALUES ($1, $2, $3, 1)
     ON CONFLICT (project, resource, name) DO UPDATE SET version = version_counters.version + 1 RETURNING version`,
    [project, resource, name],
  );
  return version;
}

/** Keeps others from choosing a name in the project until the transaction ends. */
export async function lockNames(manager: EntityManager, resource: Resource, project: string): Promise<void> {
  await manager.query("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", [`nodewise ${resource}s`, project]);
}

/** Takes back the number of a version that no reply has named, unless a later one has been handed out. */
export async function returnVersion(manager: EntityManager, resource: Resource, row: VersionedRow): Promise<void> {
  await manager.query(
    "UPDATE version_counters SET version = version - 1 WHERE (project, resource, name, version) = ($1, $2, $3, $4)",
    [row.project, resource, row.name, row.version],
  );
}

function parseReference(resource: Resource, reference: string): Target | undefined {
  if (isId(reference, resource === "dataset" ? "ds" : "mdl")) return { id: reference };
  const [, name, version, alias] = /^([^@]+)(?:@(?:(\d{1,9})|([A-Za-z][^@]*)))?$/.exec(reference) ?? [];
  // Postgres refuses a NUL in text, even to compare it.
  if (!name || reference.includes("\0")) return undefined;
  if (alias) return resource === "model" ? { name, alias } : undefined;
  return version ? { name, version: Number(version) } : { name };
}

export function missing(resource: Resource | "job", reference: string): Problem {
  const detail = `There is no ${resource} ${JSON.stringify(reference)}. GET /v1/${resource}s lists those that exist.`;
  return new Problem(404, `${resource}-not-found`, detail);
}

interface Lookup<Row> {
  project: string;
  reference: string;
  preferred?: string;
  /** By default all. */
  fields?: readonly (keyof Row & string)[];
}

/** The row for an id, `name@3`, `name@alias`, or a bare name: its newest version, among those that meet `preferred` if any do. */
export async function findReferenced<Row extends VersionedRow>(
  rows: Repository<Row>,
  resource: Resource,
  { project, reference, preferred, fields }: Lookup<Row>,
): Promise<Row> {
  const target = parseReference(resource, reference);
  if (!target) throw missing(resource, reference);
  const query = rows.createQueryBuilder("item");
  if ("alias" in target) {
    const aliased =
      "SELECT model_id FROM model_aliases a WHERE (a.project, a.name, a.alias) = (:project, :name, :alias)";
    query.where(`item.id = (${aliased})`, { project, ...target });
  } else query.where({ project, ...target });
  if (fields) query.select(fields.map((field) => `item.${field}`));
  if (preferred) query.orderBy(`(${preferred})`, "DESC");
  const row = await query.addOrderBy("item.version", "DESC").limit(1).getOne();
  if (!row) throw missing(resource, reference);
  return row;
}

/** Keeps a dataset or model from being deleted until the transaction has added what needs it. */
export async function hold(manager: EntityManager, resource: Resource, id: string): Promise<VersionName> {
  const sql = `SELECT id, name, version FROM ${resource}s WHERE id = $1 FOR KEY SHARE`;
  const [row] = await manager.query<VersionName[]>(sql, [id]);
  if (!row) throw missing(resource, id);
  return row;
}

/** What a bare name or an alias means can change between reading and deleting, so deleting takes an id or a version. */
export function assertExact(resource: Resource, reference: string): void {
  const target = parseReference(resource, reference);
  if (!target || "id" in target || "version" in target) return;
  const detail = `"${reference}" does not say which version to delete. Give the ${resource}'s id, or "${target.name}@1".`;
  throw new Problem(400, "version-required", detail);
}
