import type { MigrationInterface, QueryRunner } from "typeorm";

const RESOURCE = `
  id text PRIMARY KEY,
  project text NOT NULL,
  ordinal bigint GENERATED ALWAYS AS IDENTITY,
  created_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (project, ordinal)`;

const VERSIONED = `
  name text NOT NULL,
  version integer NOT NULL,
  UNIQUE (project, name, version)`;

const WORK = `
  status text NOT NULL,
  idempotency_key text,
  fingerprint text,
  attempt integer NOT NULL DEFAULT 0,
  crashes integer NOT NULL DEFAULT 0,
  lease_until timestamptz,
  warnings json NOT NULL DEFAULT '[]',
  error json,
  UNIQUE (project, idempotency_key)`;

const SCHEMA = `
  CREATE TABLE version_counters (
    project text, resource text, name text, version integer NOT NULL,
    PRIMARY KEY (project, resource, name)
  );

  CREATE TABLE datasets (
    ${RESOURCE}, ${VERSIONED}, ${WORK},
    source json NOT NULL,
    kind text,
    counts json,
    report json
  );
  CREATE INDEX datasets_unfinished ON datasets (ordinal) WHERE status = 'importing';

  -- A job that has ended may outlive its dataset and model, so these are not foreign keys.
  CREATE TABLE jobs (
    ${RESOURCE}, ${WORK},
    spec json NOT NULL,
    dataset_id text NOT NULL,
    model_id text,
    resumed_from text,
    cancel_requested boolean NOT NULL DEFAULT false,
    last_seq integer NOT NULL DEFAULT 0,
    progress json,
    checkpoint json,
    result json,
    started_at timestamptz,
    ended_at timestamptz
  );
  CREATE INDEX jobs_unfinished ON jobs (ordinal) WHERE status IN ('queued', 'running');

  -- A job may be resumed many times, so these Idempotency-Keys do not fit on its row.
  CREATE TABLE resume_keys (
    project text,
    idempotency_key text,
    fingerprint text NOT NULL,
    job_id text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (project, idempotency_key)
  );
  CREATE INDEX resume_keys_job ON resume_keys (job_id);

  CREATE TABLE events (
    job_id text REFERENCES jobs ON DELETE CASCADE,
    seq integer,
    project text NOT NULL,
    type text NOT NULL,
    body json NOT NULL,
    PRIMARY KEY (job_id, seq)
  );

  CREATE TABLE models (
    ${RESOURCE}, ${VERSIONED},
    spec json NOT NULL,
    classes json NOT NULL,
    metrics json NOT NULL,
    dataset_id text NOT NULL REFERENCES datasets,
    job_id text NOT NULL UNIQUE,
    bytes bigint NOT NULL
  );
  CREATE INDEX models_dataset ON models (dataset_id);

  -- Written before the row in models that publishes them.
  CREATE TABLE model_chunks (
    model_id text,
    position integer,
    project text NOT NULL,
    job_id text NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (model_id, position)
  );
  CREATE INDEX model_chunks_job ON model_chunks (job_id);
  -- Weights do not compress.
  ALTER TABLE model_chunks ALTER bytes SET STORAGE EXTERNAL;
`;

export class Initial implements MigrationInterface {
  /** TypeORM orders migrations by the 13 digits that end their names. */
  readonly name = "Initial1000000000001";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("DROP TABLE model_chunks, models, events, resume_keys, jobs, datasets, version_counters");
  }
}
