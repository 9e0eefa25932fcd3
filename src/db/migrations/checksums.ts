import type { MigrationInterface, QueryRunner } from "typeorm";

export class Checksums implements MigrationInterface {
  readonly name = "Checksums1000000000009";

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE model_chunks ADD sha256 bytea; UPDATE model_chunks SET sha256 = sha256(bytes)");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE model_chunks DROP sha256");
  }
}
