import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { JOB_FLAGS } from "../request-flags.js";

const SETTINGS = ["epochs", "seconds", "learning-rate", "backend", "no-baselines", "no-importance"];

export const update: Command = {
  summary: "add rows, train an alias's model further, and move the alias if the new model is no worse",
  operands: ["MODEL@ALIAS", "[FILE...]"],
  examples: ["update churn@production orders-today.csv", "update fraud@production edges=payments.csv --json"],
  flags: {
    ...Object.fromEntries(SETTINGS.map((flag) => [flag, JOB_FLAGS[flag]])),
    spec: { value: "JSON|FILE", help: "other fields of the job, over the model's own settings" },
    base: { value: "NAME", help: "the dataset whose newest version gets the rows; by default the model's" },
    options: { value: "JSON|FILE", help: "options of the upload" },
    ...CLIENT_FLAGS,
  },
  async run(invocation) {
    const { planUpdate, runUpdate } = await import("../update/routine.js");
    const plan = planUpdate(invocation);
    await withServer(invocation, { runsJobs: true }, (session) => runUpdate(session, plan));
  },
};
