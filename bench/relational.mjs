// Linked tables on the real server, with default settings.
// node bench/relational.mjs [--rows 10000000]: a forecast on the shop, timed, and again at a tenth of the size.
// node bench/relational.mjs --scores [--rows 100000] [--only shop,forum.engagement]: each database's scores.
//
// The memory is the peak of the server, its embedded database and the job together. Both sizes' jobs make as many
// steps.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { DATABASES, writeDatabase } from "./databases.mjs";
import { describeMachine, megabytes, ratio } from "./figures.mjs";
import { watchMemory } from "./process-memory.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    rows: { type: "string" },
    scores: { type: "boolean", default: false },
    only: { type: "string" },
    // The shop's task that is timed.
    task: { type: "string", default: "churn" },
    seed: { type: "string", default: "0" },
    // Other fields of each job, as JSON.
    spec: { type: "string", default: "{}" },
  },
});
const rows = Number(options.rows ?? (options.scores ? 100_000 : 10_000_000));

const rounded = (value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);
const secondsSince = (began) => (performance.now() - began) / 1000;

function train(server, dataset, task) {
  const spec = JSON.parse(options.spec);
  return server.run({ dataset, seed: Number(options.seed), baselines: true, ...spec, task: { ...task, ...spec.task } });
}

function scoresOf({ spec, result }) {
  const { metrics, baselines = {} } = result;
  // A loss says little, so a job that is judged by it is shown by its AUC or its error.
  const metric = spec.task.metric === "loss" ? ("auc" in metrics.test ? "auc" : "mae") : spec.task.metric;
  const parts = Object.entries({ val: metrics.val, test: metrics.test, ...baselines });
  return { metric, ...Object.fromEntries(parts.map(([name, scores]) => [name, rounded(scores[metric])])) };
}

/** On a server of its own, so that the peaks are this size's. Resolves to the seconds. */
function timeShop(folder, size) {
  const { files, counts, tasks } = writeDatabase("shop", folder, { rows: size });
  const sizes = Object.entries(counts).map(([table, count]) => `${count} ${table}`);
  console.log(`\n${sizes.join(", ")}`);
  return withServer(async (server) => {
    const phases = {};
    async function timed(phase, work) {
      const began = performance.now();
      const stopWatching = watchMemory(server.pid);
      try {
        return await work();
      } finally {
        phases[phase] = { seconds: secondsSince(began), ...stopWatching() };
      }
    }
    const { id } = await timed("upload and import", () => server.upload("shop", files));
    const job = await timed("train", () => train(server, id, tasks[options.task]));
    for (const [phase, { seconds, processes, together }] of Object.entries(phases)) {
      const peaks = processes.map(({ name, bytes }) => `${name} ${megabytes(bytes)} MB`).join(", ");
      console.log(`${phase}: ${seconds.toFixed(1)} s; peaks: ${peaks}; together ${megabytes(together)} MB`);
    }
    const seconds = Object.values(phases).reduce((sum, phase) => sum + phase.seconds, 0);
    console.log(`${seconds.toFixed(1)} s in all, ${job.result.steps} steps:`, JSON.stringify(scoresOf(job)));
    return seconds;
  });
}

async function printScores(server, folder) {
  const only = options.only?.split(",");
  const table = {};
  for (const [name, { tasks }] of Object.entries(DATABASES)) {
    const chosen = Object.keys(tasks).filter(
      (task) => !only || only.includes(name) || only.includes(`${name}.${task}`),
    );
    if (chosen.length === 0) continue;
    const { id } = await server.upload(name, writeDatabase(name, path.join(folder, name), { rows }).files);
    for (const task of chosen) {
      const began = performance.now();
      const scores = scoresOf(await train(server, id, tasks[task]));
      table[`${name}.${task}`] = { seconds: Math.round(secondsSince(began)), ...scores };
      console.error(`${name}.${task}`, JSON.stringify(table[`${name}.${task}`]));
    }
  }
  console.table(table);
}

describeMachine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-relational-"));
try {
  if (options.scores) await withServer((server) => printScores(server, folder));
  else {
    const large = await timeShop(folder, rows);
    const small = await timeShop(folder, rows / 10);
    console.log(`\nTen times the rows took ${ratio(large, small)} the time.`);
  }
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
