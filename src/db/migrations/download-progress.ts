import type { MigrationInterface, QueryRunner } from "typeorm";

export class DownloadProgress implements MigrationInterface {
  readonly name = "DownloadProgress1000000000010";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE datasets ADD progress json");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE datasets DROP progress");
  }
}
