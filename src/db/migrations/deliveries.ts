import type { MigrationInterface, QueryRunner } from "typeorm";

const SCHEMA = `
  -- How far one outlet has followed one job. A row outlives its job until the outlet has finished with it.
  CREATE TABLE deliveries (
    id text PRIMARY KEY,
    ordinal bigint GENERATED ALWAYS AS IDENTITY,
    outlet text NOT NULL,
    job_id text NOT NULL,
    live_job text REFERENCES jobs ON DELETE SET NULL,
    notice json NOT NULL,
    notice_seq integer NOT NULL,
    sent_seq integer NOT NULL DEFAULT 0,
    bookmark json,
    failures integer NOT NULL DEFAULT 0,
    error text,
    tried_at timestamptz,
    due_at timestamptz DEFAULT now(),
    turn integer NOT NULL DEFAULT 0,
    lease_until timestamptz
  );
  CREATE INDEX deliveries_job ON deliveries (live_job);
  CREATE INDEX deliveries_open ON deliveries (outlet) WHERE due_at IS NOT NULL OR live_job IS NULL;
`;

export class Deliveries implements MigrationInterface {
  readonly name = "Deliveries1000000000007";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE deliveries");
  }
}
