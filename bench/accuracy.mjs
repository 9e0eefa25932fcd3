// Test scores and job times with default settings, over several seeds, on folders of node and edge tables.
import { parseArgs } from "node:util";
import { describeMachine, mean } from "./figures.mjs";
import { tablesIn, withServer } from "./server.mjs";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "5" }, job: { type: "string", default: "{}" } },
});
if (folders.length === 0) throw new Error("Name a folder that holds tables of nodes and edges, plain or gzipped.");

function spread(scores) {
  const deviation = Math.sqrt(mean(scores.map((score) => (score - mean(scores)) ** 2)));
  return `${mean(scores).toFixed(4)} ± ${deviation.toFixed(4)}`;
}

describeMachine();
await withServer(async (server) => {
  for (const folder of folders) {
    const { id } = await server.upload("graph", tablesIn(folder), { undirected: true });
    const [jobs, seconds] = [[], []];
    for (let seed = 0; seed < Number(options.seeds); seed++) {
      const began = performance.now();
      jobs.push(await server.run({ baselines: true, ...JSON.parse(options.job), dataset: id, seed }));
      seconds.push((performance.now() - began) / 1000);
    }
    const over = (read) => jobs.map(({ result }) => read(result));
    const { kind, metric } = jobs[0].spec.task;
    const training = mean(over(({ timing }) => timing.trainSeconds)).toFixed(1);
    const times = `${mean(seconds).toFixed(1)} s a job, at most ${Math.max(...seconds).toFixed(1)} s`;
    console.log(
      `${folder}: ${times}; ${training} s of training in ${mean(over(({ epochs }) => epochs)).toFixed(0)} epochs`,
    );
    for (const name of kind === "link-prediction" ? ["auc", "recall_20", "ndcg_20"] : [metric]) {
      const baselines = Object.keys(jobs[0].result.baselines ?? {}).map(
        (own) => `, ${own} ${mean(over((result) => result.baselines[own][name])).toFixed(4)}`,
      );
      console.log(`  ${name} ${spread(over(({ metrics }) => metrics.test[name]))}${baselines.join("")}`);
    }
  }
});
