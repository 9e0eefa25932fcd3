import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { followTraining } from "../follow-training.js";
import { linkLines } from "../reports/links.js";
import { reportOutcome } from "../reports/outcome.js";
import { datasetLines, referenceOf } from "../reports/records.js";
import { DATABASE_FLAGS, JOB_FLAGS, UPLOAD_FLAGS } from "../request-flags.js";
import { note, shellWord } from "../terminal.js";
import { findDataset, upload } from "../training-data.js";

export const train: Command = {
  summary: "upload files or a database, or take a dataset by name, and train a model",
  operands: ["DATA..."],
  examples: [
    "train nodes.csv edges.csv --name papers --undirected",
    "train accounts.csv payments.csv labels.csv --edge-time paid_at",
    "train nodes.user=users.csv nodes.item=items.csv edges.user.buys.item=orders.csv --task link-prediction",
    'train customers.csv orders.csv lines.csv --table customers --forecast "sum lines.amount 30d"',
    'train postgres://host/shop --table customers --forecast "count orders 30d" --above 0 --active 90d',
    "train assay.csv --target logD",
    "train molecules.sdf properties.csv --target homo",
    "train demo-citations --model gat --epochs 50",
  ],
  flags: {
    ...JOB_FLAGS,
    spec: { value: "JSON|FILE", help: "any other fields of the job; flags override them" },
    ...UPLOAD_FLAGS,
    ...DATABASE_FLAGS,
    base: { value: "DATASET", help: "a dataset that the files add rows to" },
    options: { value: "JSON|FILE", help: "any other options of the upload; flags override them" },
    ...CLIENT_FLAGS,
  },
  async run(invocation) {
    const { planTraining } = await import("../training-plan.js");
    const { data, entryOptions, job: request } = await planTraining(invocation.operands, invocation.flags);
    // Other users of the machine can list a command's words, and a URL may hold a password.
    if (typeof data !== "string" && data.database) process.title = "nodewise train";
    await withServer(invocation, { runsJobs: true }, async (session) => {
      const { client, signal } = session;
      const dataset = await (typeof data === "string"
        ? findDataset(session, data, entryOptions)
        : upload(session, data));
      note(...datasetLines(dataset));
      note(...linkLines(await client.getReport(dataset.id, { signal })));
      signal.throwIfAborted();
      // Without the signal: a job whose id never arrived could not be cancelled.
      const job = await client.createJob({ ...request, dataset: dataset.id }).catch((error) => {
        if (typeof data !== "string")
          note(`The upload is kept: "nodewise train ${shellWord(referenceOf(dataset))}" uses it.`);
        throw error;
      });
      const ended = await followTraining(session, job);
      await reportOutcome(session, ended, invocation.flags);
      await session.deliver(ended, signal);
    });
  },
};
