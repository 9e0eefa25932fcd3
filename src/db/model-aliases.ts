import type { DataSource, EntityManager } from "typeorm";
import { Problem } from "../spec/problem.js";
import { recordAction } from "./actions.js";
import type { Changes } from "./changes.js";
import type { ModelRow } from "./entities.js";
import { missing } from "./versions.js";

export interface AliasName extends Pick<ModelRow, "project" | "name"> {
  alias: string;
}

async function assertPointsAt(
  manager: EntityManager,
  { project, name, alias }: AliasName,
  expected: number | null,
): Promise<void> {
  const [row] = await manager.query<{ version: number }[]>(
    `SELECT version FROM model_aliases a JOIN models m ON m.id = a.model_id
     WHERE (a.project, a.name, a.alias) = ($1, $2, $3) FOR UPDATE OF a`,
    [project, name, alias],
  );
  if ((row?.version ?? null) === expected) return;
  const meaning = (version?: number | null): string => (version ? `version ${version}` : "no version");
  const detail = `${name}@${alias} points at ${meaning(row?.version)}, where ${meaning(expected)} was expected, so it was left as it is. Read it again, or leave out "expected".`;
  throw new Problem(409, "alias-moved", detail);
}

/** Names that point at one version of a model. Each is one row, so a reader finds the old version or the new. */
export class ModelAliases {
  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {}

  /**
   * Makes or moves an alias, and gives the id that it now means. The lock keeps that version from being deleted meanwhile.
   * With `expected`, the alias must mean that version, or with null must not exist.
   */
  async point({ project, name, alias }: AliasName, version: number, expected?: number | null): Promise<string> {
    const id = await this.source.transaction(async (manager) => {
      // An alias that does not exist yet has no row to lock.
      await manager.query("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", [
        `nodewise aliases ${project}`,
        name,
      ]);
      if (expected !== undefined) await assertPointsAt(manager, { project, name, alias }, expected);
      const [row] = await manager.query<{ id: string }[]>(
        `INSERT INTO model_aliases
         SELECT project, name, $3, id FROM models WHERE (project, name, version) = ($1, $2, $4) FOR KEY SHARE
         ON CONFLICT (project, name, alias) DO UPDATE SET model_id = excluded.model_id RETURNING model_id AS id`,
        [project, name, alias, version],
      );
      if (!row) throw missing("model", `${name}@${version}`);
      await recordAction(manager, row);
      return row.id;
    });
    this.changes.announce("rows:models");
    return id;
  }

  /** The id that an alias means, if it exists. */
  async target({ project, name, alias }: AliasName): Promise<string | undefined> {
    const [row] = await this.source.query<{ id: string }[]>(
      "SELECT model_id AS id FROM model_aliases WHERE (project, name, alias) = ($1, $2, $3)",
      [project, name, alias],
    );
    return row?.id;
  }

  async delete({ project, name, alias }: AliasName): Promise<void> {
    await this.source.transaction(async (manager) => {
      const [, count] = await manager.query<[unknown, number]>(
        "DELETE FROM model_aliases WHERE (project, name, alias) = ($1, $2, $3)",
        [project, name, alias],
      );
      if (count === 0) {
        const detail = `Model "${name}" has no alias "${alias}". GET /v1/models shows each version's aliases.`;
        throw new Problem(404, "alias-not-found", detail);
      }
      await recordAction(manager);
    });
    this.changes.announce("rows:models");
  }

  /** Each model's, in order. */
  async of(models: Pick<ModelRow, "id">[]): Promise<string[][]> {
    const rows = await this.source.query<{ id: string; alias: string }[]>(
      `SELECT model_id AS id, alias FROM model_aliases WHERE model_id = ANY($1) ORDER BY alias COLLATE "C"`,
      [models.map(({ id }) => id)],
    );
    return models.map(({ id }) => rows.filter((row) => row.id === id).map(({ alias }) => alias));
  }
}
