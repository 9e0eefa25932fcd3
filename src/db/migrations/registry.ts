import type { MigrationInterface, QueryRunner } from "typeorm";

const UP = `
  -- An imported model has no job, and may have no dataset. What a model came from may be deleted before it.
  ALTER TABLE models
    ALTER dataset_id DROP NOT NULL,
    ALTER job_id DROP NOT NULL,
    ADD resumed_from text,
    ADD parent json,
    ADD idempotency_key text,
    ADD fingerprint text,
    ADD UNIQUE (project, idempotency_key);
  UPDATE models SET resumed_from = jobs.resumed_from FROM jobs WHERE jobs.id = models.job_id;
  CREATE INDEX models_parent ON models ((parent ->> 'id'));
  CREATE INDEX models_resumed_from ON models (resumed_from);

  ALTER TABLE jobs ADD parent json;

  ALTER TABLE model_chunks ALTER job_id DROP NOT NULL, ADD staged_at timestamptz NOT NULL DEFAULT now();

  CREATE TABLE model_aliases (
    project text,
    name text,
    alias text,
    model_id text NOT NULL REFERENCES models,
    PRIMARY KEY (project, name, alias)
  );
  CREATE INDEX model_aliases_model ON model_aliases (model_id);
`;

const DOWN = `
  DROP TABLE model_aliases;
  ALTER TABLE jobs DROP parent;
  ALTER TABLE model_chunks ALTER job_id SET NOT NULL, DROP staged_at;
  ALTER TABLE models
    ALTER dataset_id SET NOT NULL, ALTER job_id SET NOT NULL,
    DROP resumed_from, DROP parent, DROP idempotency_key, DROP fingerprint;
`;

export class Registry implements MigrationInterface {
  readonly name = "Registry1000000000006";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(UP);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(DOWN);
  }
}
