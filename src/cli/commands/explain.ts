import type { Explanations, Predictions } from "../../client/index.js";
import { DEFAULT_TOP } from "../../spec/causes.js";
import type { Command } from "../command.js";
import { withServer } from "../connection.js";
import { openFile } from "../files.js";
import { explanationLines } from "../reports/explanations.js";
import { unscoredLines } from "../reports/predictions.js";
import { readNumber } from "../request-flags.js";
import { note } from "../terminal.js";
import { askItems, predict, readQuestion } from "./predict.js";

const asPredictions = ({ model, explanations }: Explanations): Predictions => ({ model, predictions: explanations });

export const explain: Command = {
  summary: "predict, and say which columns, edges or atoms made each answer",
  operands: predict.operands,
  examples: [
    "explain papers 1701",
    "explain papers 1701 --top 3 --target theory",
    "explain shop --pairs alice kettle",
    `explain assay "CC(=O)Oc1ccccc1C(=O)O"`,
  ],
  flags: {
    top: { value: "N", help: `the most columns, edges or atoms to show for each; by default ${DEFAULT_TOP}` },
    target: {
      value: "NAME",
      help: "the class, label or target to explain; by default the predicted one, or the first",
    },
    ...predict.flags,
  },
  async run(invocation) {
    const { flags, operands } = invocation;
    const [model, ...items] = operands;
    const { request, file } = readQuestion(items, flags);
    const options = {
      ...(flags.top !== undefined && { top: readNumber(`${flags.top}`, "top") }),
      ...(flags.target !== undefined && { target: `${flags.target}` }),
    };
    await withServer(invocation, { runsJobs: false }, async ({ client, signal, answer }) => {
      const reply = file
        ? asPredictions(await client.explainFile(model, await openFile(file), { ...request, ...options, signal }))
        : await askItems(
            (asked) => client.explain(model, { ...asked, ...options }, { signal }).then(asPredictions),
            request,
          );
      answer({ model: reply.model, explanations: reply.predictions }, explanationLines(reply.predictions));
      const unscored = unscoredLines(reply.predictions);
      for (const line of unscored) note(line);
      if (unscored.length > 0) process.exitCode = 1;
    });
  },
};
