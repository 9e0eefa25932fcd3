import type { MigrationInterface, QueryRunner } from "typeorm";
import type { JobSpec } from "../../spec/job-spec.js";

/** Workers pick jobs by these. They are columns because SQL cannot look into a spec that holds "\u0000". */
export class JobHardware implements MigrationInterface {
  readonly name = "JobHardware1000000000002";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      "ALTER TABLE jobs ADD backend text NOT NULL DEFAULT 'auto', ADD device integer, ADD last_backend text",
    );
    const jobs: { id: string; spec: JobSpec }[] = await runner.query(
      "SELECT id, spec FROM jobs WHERE status <> 'succeeded'",
    );
    for (const { id, spec } of jobs) {
      const { backend, device = null } = spec.runtime;
      await runner.query("UPDATE jobs SET backend = $2, device = $3 WHERE id = $1", [id, backend, device]);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE jobs DROP backend, DROP device, DROP last_backend");
  }
}
