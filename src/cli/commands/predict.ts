import type { PredictRequest } from "../../client/index.js";
import type { CellValue } from "../../spec/prediction.js";
import type { Command, FlagValues } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { checkFile, MOLECULE_FILE, openFile } from "../files.js";
import { predictionLines, unscoredLines } from "../reports/predictions.js";
import { fieldsFrom, PREDICT_FLAGS, readObject } from "../request-flags.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";

/** With a `file` of molecules, the request holds at most `embeddings`. */
export function readQuestion(items: string[], flags: FlagValues): { request: PredictRequest; file?: string } {
  const request: PredictRequest = fieldsFrom(PREDICT_FLAGS, flags);
  const isFile = flags.molecules === undefined && items.length === 1 && MOLECULE_FILE.test(items[0]);
  const file = isFile ? items[0] : (flags.molecules as string | undefined);
  if (file !== undefined) {
    const stray = ["pairs", "edges", ...Object.keys(PREDICT_FLAGS)].find(
      (flag) => flag !== "embeddings" && flag in flags,
    );
    if (stray || (items.length > 0 && !isFile)) {
      throw new UsageError(`A file of molecules cannot go with ${stray ? `--${stray}` : "ids"}.`);
    }
    checkFile(file);
    return { request, file };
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
  if (nodes.length === 0) throw new UsageError("Name what to score: ids of nodes, or a file of molecules.");
  return { request: { ...request, nodes } };
}

export const predict: Command = {
  summary: "score nodes, edges, pairs of nodes, or a file of molecules",
  operands: ["MODEL", "[ID...]"],
  examples: [
    "predict papers 0 1701",
    "predict shop alice --top-k 5",
    `predict shop alice --where "stock>0" --exclude kettle --unknown popular`,
    "predict shop --pairs alice kettle bob teapot",
    `predict payments --edges alice bob --values '{"amount": 950}'`,
    "predict energies new.sdf",
    `predict papers --add '{"nodes": [{"id": "new"}], "edges": [{"src": "0", "dst": "new"}]}'`,
  ],
  flags: {
    pairs: { help: "for a link model: take the ids in twos, as a source and a destination" },
    edges: { help: "for a model of edges: likewise, as edges that need not exist" },
    values: { value: "JSON|FILE", help: "those edges' columns" },
    time: { value: "TIME", help: "those edges' time; by default just after the last row" },
    molecules: { value: "FILE", help: "SDF or XYZ; a lone operand with such an ending is one too" },
    ...PREDICT_FLAGS,
    ...CLIENT_FLAGS,
  },
  async run(invocation) {
    const [model, ...items] = invocation.operands;
    const { request, file } = readQuestion(items, invocation.flags);
    await withServer(invocation, { runsJobs: false }, async ({ client, signal, answer }) => {
      const reply = file
        ? await client.predictFile(model, await openFile(file), { embeddings: request.embeddings, signal })
        : await client.predict(model, request, { signal });
      answer(reply, predictionLines(reply.predictions));
      const unscored = unscoredLines(reply.predictions);
      for (const line of unscored) note(line);
      if (unscored.length > 0) process.exitCode = 1;
    });
  },
};
