import type { MigrationInterface, QueryRunner } from "typeorm";

const SCHEMA = `
  -- What a delivery still needs of a job that has been deleted.
  ALTER TABLE deliveries ADD deleted_job json;
  CREATE TABLE deleted_job_events (
    delivery_id text REFERENCES deliveries ON DELETE CASCADE,
    seq integer,
    body json NOT NULL,
    PRIMARY KEY (delivery_id, seq)
  );
  -- Every job had such a row, whether or not there was an MLflow to send it to.
  DELETE FROM deliveries WHERE outlet = 'mlflow' AND turn = 0;
`;

export class UnsentEvents implements MigrationInterface {
  readonly name = "UnsentEvents1000000000011";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE deleted_job_events; ALTER TABLE deliveries DROP deleted_job");
  }
}
