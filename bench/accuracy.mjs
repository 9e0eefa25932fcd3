// Test scores and job times with default settings, over several seeds, on a folder of node and edge tables.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, mean } from "./figures.mjs";
import { withServer } from "./server.mjs";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "5" }, job: { type: "string", default: "{}" } },
});
if (folders.length === 0) throw new Error("Name a folder that holds nodes.csv and edges.csv, plain or gzipped.");

const table = (folder, stem) =>
  path.join(folder, fs.readdirSync(folder).find((name) => name.startsWith(`${stem}.`)) ?? stem);

describeMachine();
await withServer(async (server) => {
  for (const folder of folders) {
    const { id } = await server.upload(
      "graph",
      { nodes: table(folder, "nodes"), edges: table(folder, "edges") },
      { undirected: true },
    );
    const [scores, seconds] = [[], []];
    for (let seed = 0; seed < Number(options.seeds); seed++) {
      const began = performance.now();
      const { result, spec } = await server.run({ ...JSON.parse(options.job), dataset: id, seed });
      seconds.push((performance.now() - began) / 1000);
      scores.push(result.metrics.test[spec.task.metric]);
    }
    const spread = Math.sqrt(mean(scores.map((score) => (score - mean(scores)) ** 2)));
    const times = `${mean(seconds).toFixed(1)} s a job, at most ${Math.max(...seconds).toFixed(1)} s`;
    console.log(`${folder}: ${mean(scores).toFixed(4)} ± ${spread.toFixed(4)}; ${times}`);
  }
});
