import type { MigrationInterface, QueryRunner } from "typeorm";

const SCHEMA = `
  CREATE TABLE workers (
    id text PRIMARY KEY,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    cores integer NOT NULL,
    concurrency integer NOT NULL,
    memory_bytes double precision NOT NULL,
    findings json,
    started_at timestamptz NOT NULL,
    seen_at timestamptz NOT NULL
  );

  ALTER TABLE jobs
    ADD ranks integer NOT NULL DEFAULT 1,
    ADD memory_bytes double precision NOT NULL DEFAULT 0,
    ADD worker json;

  -- One row: the name of a file that is only in this database's data directory, and whether it has been written.
  CREATE TABLE data_marker (name text PRIMARY KEY, written boolean NOT NULL DEFAULT false);
  INSERT INTO data_marker VALUES ('database-' || gen_random_uuid());
`;

export class Workers implements MigrationInterface {
  readonly name = "Workers1000000000003";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE workers, data_marker; ALTER TABLE jobs DROP ranks, DROP memory_bytes, DROP worker");
  }
}
