import type { MigrationInterface, QueryRunner } from "typeorm";

const RESOURCE = `id text PRIMARY KEY,
  project text NOT NULL,
  ordinal bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
  created_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (project, ordinal)`;

export class Teams implements MigrationInterface {
  readonly name = "Teams1000000000005";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE jobs ADD priority integer NOT NULL DEFAULT 0");
    await runner.query(`CREATE TABLE keys (
      ${RESOURCE},
      role text NOT NULL,
      name text,
      hash text NOT NULL UNIQUE,
      idempotency_digest text UNIQUE,
      fingerprint text
    )`);
    await runner.query(`CREATE TABLE audit (
      ${RESOURCE},
      actor text NOT NULL,
      action text NOT NULL,
      path text NOT NULL,
      resource text,
      request_id text NOT NULL
    )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE audit, keys");
    await runner.query("ALTER TABLE jobs DROP priority");
  }
}
