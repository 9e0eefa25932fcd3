import type { MigrationInterface, QueryRunner } from "typeorm";

export class Teams implements MigrationInterface {
  readonly name = "Teams1000000000005";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE jobs ADD priority integer NOT NULL DEFAULT 0");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE jobs DROP priority");
  }
}
