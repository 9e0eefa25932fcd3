import type { MigrationInterface, QueryRunner } from "typeorm";

const SCHEMA = `
  -- Each goes when what it tells of is deleted, as its key does.
  CREATE TABLE first_replies (
    resource_id text,
    route text,
    idempotency_key text,
    project text NOT NULL,
    status integer NOT NULL,
    body json NOT NULL,
    dataset_id text REFERENCES datasets ON DELETE CASCADE,
    job_id text REFERENCES jobs ON DELETE CASCADE,
    model_id text REFERENCES models ON DELETE CASCADE,
    PRIMARY KEY (resource_id, route, idempotency_key)
  );
  CREATE INDEX first_replies_dataset ON first_replies (dataset_id);
  CREATE INDEX first_replies_job ON first_replies (job_id);
  CREATE INDEX first_replies_model ON first_replies (model_id);
`;

export class FirstReplies implements MigrationInterface {
  readonly name = "FirstReplies1000000000008";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE first_replies");
  }
}
