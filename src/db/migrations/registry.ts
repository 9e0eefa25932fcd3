import type { MigrationInterface, QueryRunner } from "typeorm";

export class Registry implements MigrationInterface {
  readonly name = "Registry1000000000006";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("SELECT 1");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("SELECT 1");
  }
}
