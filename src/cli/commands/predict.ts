import fs from "node:fs";
import { ApiError, type Predictions, type PredictRequest } from "../../client/index.js";
import { MOLECULE_FILE, TABLE_ENDING } from "../../datasets/upload/file-names.js";
import type { CellValue } from "../../spec/prediction.js";
import type { Command, FlagValues } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { checkFile, openFile } from "../files.js";
import { predictionLines, unscoredLines } from "../reports/predictions.js";
import { fieldsFrom, PREDICT_FLAGS, readObject } from "../request-flags.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";

const namesFile = (item: string): boolean =>
  MOLECULE_FILE.test(item) || (TABLE_ENDING.test(item) && fs.existsSync(item));

/** With a `file` of molecules, the request holds at most `embeddings`, `coverage` and `threshold`. */
export function readQuestion(items: string[], flags: FlagValues): { request: PredictRequest; file?: string } {
  const request: PredictRequest = fieldsFrom(PREDICT_FLAGS, flags);
  const isFile = flags.molecules === undefined && items.length === 1 && namesFile(items[0]);
  const file = isFile ? items[0] : (flags.molecules as string | undefined);
  if (file !== undefined) {
    const stray = ["pairs", "edges", "as-smiles", ...Object.keys(PREDICT_FLAGS)].find(
      (flag) => !["embeddings", "coverage", "threshold"].includes(flag) && flag in flags,
    );
    if (stray || (items.length > 0 && !isFile)) {
      throw new UsageError(`A file of molecules cannot go with ${stray ? `--${stray}` : "ids"}.`);
    }
    checkFile(file);
    return { request, file };
  }
  if (flags["as-smiles"]) {
    if (items.length === 0 || flags.pairs || flags.edges)
      throw new UsageError("--as-smiles takes SMILES, such as CCO.");
    return { request: { ...request, smiles: items } };
  }
  if (flags.edges) {
    if (items.length === 0 || items.length % 2 === 1 || flags.pairs)
      throw new UsageError("--edges takes ids in twos: SRC DST SRC DST.");
    const cells = {
      ...(flags.time !== undefined && { time: `${flags.time}` }),
      ...(flags.values !== undefined && {
        values: readObject(`${flags.values}`, "values") as Record<string, CellValue>,
      }),
    };
    const edges = Array.from({ length: items.length / 2 }, (_, i) => ({
      src: items[2 * i],
      dst: items[2 * i + 1],
      ...cells,
    }));
    return { request: { ...request, edges } };
  }
  const stray = ["time", "values"].find((flag) => flags[flag] !== undefined);
  if (stray) throw new UsageError(`--${stray} describes the edges of --edges.`);
  if (flags.pairs) {
    if (items.length === 0 || items.length % 2 === 1)
      throw new UsageError("--pairs takes ids in twos: SRC DST SRC DST.");
    const pairs = Array.from({ length: items.length / 2 }, (_, i) => items.slice(2 * i, 2 * i + 2));
    return { request: { ...request, pairs } };
  }
  const added = Array.isArray(request.add?.nodes) ? request.add.nodes : [];
  const nodes =
    items.length > 0
      ? items
      : added.filter((node) => !node?.type || node.type === request.nodeType).map((node) => node?.id);
  if (nodes.length === 0) throw new UsageError("Name what to score: ids of nodes, SMILES, or a file of molecules.");
  return { request: { ...request, nodes } };
}

const isRefusal = (error: unknown, code: string): boolean => error instanceof ApiError && error.problem.code === code;

/** Ids come first. A model of molecules then reads as a SMILES each item that is no id of its dataset. */
export async function askItems(
  ask: (request: PredictRequest) => Promise<Predictions>,
  request: PredictRequest,
): Promise<Predictions> {
  const { nodes, embeddings, coverage, threshold } = request;
  if (!nodes) return ask(request);
  const askAsSmiles = (smiles: string[]): Promise<Predictions | undefined> =>
    ask({ smiles, embeddings, coverage, threshold }).catch((error) => {
      if (!isRefusal(error, "task-mismatch")) throw error;
      return undefined;
    });
  const reply = await ask(request).catch(async (error) => {
    const answered = isRefusal(error, "dataset-required") && (await askAsSmiles(nodes));
    if (!answered) throw error;
    return answered;
  });
  const { predictions } = reply;
  const unknown = [...predictions.keys()].filter((i) => predictions[i].error?.code === "unknown-node");
  const second = unknown.length > 0 ? await askAsSmiles(unknown.map((i) => nodes[i])) : undefined;
  for (const [i, answer] of second?.predictions.entries() ?? []) {
    const first = predictions[unknown[i]];
    if (answer.error?.code === "invalid-molecule" && first.error)
      first.error.detail += ` Nor can it be read as a SMILES. ${answer.error.detail}`;
    else predictions[unknown[i]] = answer;
  }
  return reply;
}

export const predict: Command = {
  summary: "score nodes, edges, pairs of nodes, SMILES, or a file of molecules",
  operands: ["MODEL", "[ID...]"],
  examples: [
    "predict papers 0 1701",
    "predict shop alice --top-k 5",
    `predict shop alice --where "stock>0" --exclude kettle --unknown popular`,
    "predict shop --pairs alice kettle bob teapot",
    `predict payments --edges alice bob --values '{"amount": 950}'`,
    `predict assay CCO "CC(=O)Oc1ccccc1C(=O)O"`,
    "predict energies new.sdf --coverage 0.9",
    `predict papers --add '{"nodes": [{"id": "new"}], "edges": [{"src": "0", "dst": "new"}]}'`,
  ],
  flags: {
    pairs: { help: "for a link model: take the ids in twos, as a source and a destination" },
    edges: { help: "for a model of edges: likewise, as edges that need not exist" },
    values: { value: "JSON|FILE", help: "those edges' columns" },
    time: { value: "TIME", help: "those edges' time; by default just after the last row" },
    "as-smiles": { help: "for a model of molecules: take every operand as a SMILES, even one that is an id" },
    molecules: {
      value: "FILE",
      help: "a table of SMILES, .smi, SDF or XYZ; a lone operand with such an ending is one too",
    },
    ...PREDICT_FLAGS,
    ...CLIENT_FLAGS,
  },
  async run(invocation) {
    const [model, ...items] = invocation.operands;
    const { request, file } = readQuestion(items, invocation.flags);
    await withServer(invocation, { runsJobs: false }, async (session) => {
      const { client, signal, answer } = session;
      const reply = file
        ? await client.predictFile(model, await openFile(file), { ...request, signal })
        : await askItems((asked) => client.predict(model, asked, { signal }), request);
      answer(reply, predictionLines(reply.predictions));
      const unscored = unscoredLines(reply.predictions);
      for (const line of unscored) note(line);
      if (unscored.length > 0) process.exitCode = 1;
    });
  },
};
