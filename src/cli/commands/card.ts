import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";

export const card: Command = {
  summary: "print a model's card, as Markdown",
  operands: ["MODEL"],
  flags: CLIENT_FLAGS,
  async run(invocation) {
    const [model] = invocation.operands;
    await withServer(invocation, { runsJobs: false }, async ({ client, signal, answer }) => {
      if (invocation.flags.json) answer(await client.getModelCard(model, { signal }), []);
      else answer(undefined, (await client.getModelCardMarkdown(model, { signal })).trimEnd().split("\n"));
    });
  },
};
