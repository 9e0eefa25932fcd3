import type { MigrationInterface, QueryRunner } from "typeorm";

export class Deliveries implements MigrationInterface {
  readonly name = "Deliveries1000000000007";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("SELECT 1");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("SELECT 1");
  }
}
