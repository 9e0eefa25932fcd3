// Test accuracy on Cora of the jobs in examples/, under gas and full-batch, beside GNNAutoScale's published figures.
// node bench/gas-accuracy.mjs FOLDER [--models gcn,gat] [--samplers gas] [--seeds 3]
//
// The parts are METIS's, and each accuracy is a mean ± one standard deviation.
import { parseArgs } from "node:util";
import { describeMachine, mean } from "./figures.mjs";
import { coraFiles, coraJob, uploadCora } from "./gas-cora.mjs";
import { withServer } from "./server.mjs";

/** In percent. The mean under gas must reach `floor`. */
const MODELS = {
  gcn: { published: 82.3, floor: 81.3, seeds: 10 },
  gat: { published: 83.3, floor: 82.3, seeds: 10 },
  appnp: { published: 83.2, floor: 82.3, seeds: 10 },
  gcnii: { published: 85.5, floor: 84.3, seeds: 3 },
};
const JOBS_AT_ONCE = 2;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { models: { type: "string" }, samplers: { type: "string" }, seeds: { type: "string" } },
});

function chosen(flag, known) {
  const names = options[flag]?.split(",") ?? known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`--${flag} has "${unknown}". Choose from ${known.join(", ")}.`);
  return names;
}

const [models, samplers] = [chosen("models", Object.keys(MODELS)), chosen("samplers", ["gas", "full"])];
if (options.seeds !== undefined && !/^[1-9]\d*$/.test(options.seeds))
  throw new Error(`--seeds is "${options.seeds}". Give the number of seeds, 1 or more.`);
const files = coraFiles(positionals[0]);

/** The server's queue holds the jobs that must wait. */
function accuracies(server, job, seeds) {
  const run = async (_, seed) => {
    const { result } = await server.run({ ...job, seed, runtime: { threads: 1 } });
    return 100 * result.metrics.test.acc;
  };
  return Promise.all(Array.from({ length: seeds }, run));
}

function summary(scores) {
  const squares = mean(scores.map((score) => (score - mean(scores)) ** 2)) * scores.length;
  const spread = scores.length > 1 ? ` ± ${Math.sqrt(squares / (scores.length - 1)).toFixed(2)}` : "";
  return mean(scores).toFixed(2) + spread;
}

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

describeMachine();
process.env.NODEWISE_CONCURRENCY = String(JOBS_AT_ONCE);
await withServer(async (server) => {
  await uploadCora(server, files);
  const header = ["model", "seeds", ...samplers, "published", "floor"];
  printRow(header);
  printRow(header.map(() => "---"));
  for (const model of models) {
    const { published, floor } = MODELS[model];
    const seeds = Number(options.seeds ?? MODELS[model].seeds);
    const scores = await Promise.all(samplers.map((sampler) => accuracies(server, coraJob(model, sampler), seeds)));
    const missed = samplers.some((sampler, i) => sampler === "gas" && mean(scores[i]) < floor - 1e-9);
    printRow([model, seeds, ...scores.map(summary), published, missed ? `${floor}, missed` : floor]);
    if (missed) process.exitCode = 1;
  }
});
