import type { Command } from "../command.js";
import { warnOfDamage } from "../findings.js";
import { interruptibly } from "../signals.js";

export const restore: Command = {
  summary: "fill an empty database and data directory from a backup",
  operands: ["SOURCE"],
  async run({ settings, operands: [source] }) {
    const { restore } = await import("../../jobs/upkeep/backup/restore.js");
    const contents = await interruptibly("Nothing was restored.", (signal) => restore(settings, source, signal));
    warnOfDamage(contents.damage);
    console.log(`Restored the backup that nodewise ${contents.version} made at ${contents.createdAt}.`);
  },
};
