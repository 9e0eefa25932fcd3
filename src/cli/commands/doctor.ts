import type { Command } from "../command.js";
import { jsonLines, print, table } from "../terminal.js";

export const doctor: Command = {
  summary: "check this machine, and say how to mend what is missing",
  flags: { json: { help: "print the checks as JSON" } },
  async run({ settings, flags }) {
    const { checkMachine } = await import("../machine-checks.js");
    const checks = await checkMachine(settings);
    const isBroken = checks.some(({ status }) => status === "broken");
    const rows = checks.map(({ status, name, detail }) => [status, name, detail.replace(/\s+/g, " ")]);
    const verdict = isBroken ? "Mend what is broken, and run this again." : "nodewise can train and serve here.";
    print(flags.json ? jsonLines({ checks }) : [...table(rows), "", verdict]);
    if (isBroken) process.exitCode = 1;
  },
};
