import type { Command } from "../command.js";
import { describeCounts, warnOfDamage } from "../findings.js";
import { interruptibly } from "../signals.js";

export const backup: Command = {
  summary: "copy the database and the data directory to a new folder",
  operands: ["DEST"],
  flags: { "allow-damaged": { help: "copy damaged data as it is, and name it" } },
  async run({ settings, operands: [destination], flags }) {
    const { backUp } = await import("../../jobs/upkeep/backup/backup.js");
    const allowDamaged = flags["allow-damaged"] === true;
    const findings = await interruptibly("No backup was made.", (signal) =>
      backUp(settings, destination, { allowDamaged, signal }),
    );
    warnOfDamage(findings.damage);
    console.log(`Backed up ${describeCounts(findings)} to ${destination}.`);
  },
};
