// `datasets`, `jobs` and `models`, which differ only in what they list.
import type { Page } from "../../client/index.js";
import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { datasetLines, datasetRow, jobLines, jobRow, modelLines, modelRow } from "../reports/records.js";
import { readNumber } from "../request-flags.js";
import { note, table } from "../terminal.js";

function listing<Item>(
  noun: string,
  rowOf: (item: Item) => Record<string, string>,
  linesOf: (item: Item) => string[],
): Command {
  return {
    summary: `list ${noun}s, newest first, or show one`,
    operands: [`[${noun.toUpperCase()}]`],
    flags: {
      limit: { value: "N", help: "how many to list (50)" },
      cursor: { value: "NEXT", help: "go on where an earlier list ended" },
      ...CLIENT_FLAGS,
    },
    async run(invocation) {
      const { operands, flags } = invocation;
      const limit = flags.limit === undefined ? undefined : readNumber(`${flags.limit}`, "limit");
      await withServer(invocation, { runsJobs: false }, async ({ client, signal, answer }) => {
        if (operands.length > 0) {
          const item = await client.request<Item>("GET", `/v1/${noun}s/${encodeURIComponent(operands[0])}`, { signal });
          return answer(item, linesOf(item));
        }
        const query = { limit, cursor: flags.cursor };
        const page = await client.request<Page<Item>>("GET", `/v1/${noun}s`, { query, signal });
        const rows = page.items.map(rowOf);
        answer(page, rows.length > 0 ? table([Object.keys(rows[0]), ...rows.map(Object.values)]) : []);
        if (rows.length === 0) note(`There are no ${noun}s. "nodewise train demo-citations" makes one.`);
        if (page.next) note(`There are more: add --cursor ${page.next}`);
      });
    },
  };
}

export const datasets = listing("dataset", datasetRow, datasetLines);
export const jobs = listing("job", jobRow, jobLines);
export const models = listing("model", modelRow, modelLines);
