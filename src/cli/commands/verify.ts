import type { Command } from "../command.js";
import { describeCounts } from "../findings.js";
import { interruptibly } from "../signals.js";

export const verify: Command = {
  summary: "check every dataset, model and checkpoint against its checksums",
  async run({ settings }) {
    const { verify } = await import("../../jobs/upkeep/backup/verify.js");
    const findings = await interruptibly("Not everything was checked.", (signal) => verify(settings, signal));
    const { damage } = findings;
    for (const sentence of damage) console.log(sentence);
    console.log(`Checked ${describeCounts(findings)}: ${damage.length || "none"} damaged.`);
    if (damage.length > 0) process.exitCode = 1;
  },
};
