// A GraphSAGE step on one rank and on several, each of one thread and without sampler workers, in alternating rounds.
import { parseArgs } from "node:util";
import { describeMachine, median, milliseconds, ratio } from "./figures.mjs";
import { graphFolder } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    graph: { type: "string", default: "products-tenth" },
    ranks: { type: "string", default: "2" },
    // For the shares that ranks hold. Its time says nothing where ranks outnumber cores.
    parts: { type: "string", default: "4" },
    steps: { type: "string", default: "12" },
    rounds: { type: "string", default: "3" },
  },
});
const [ranks, parts, steps, rounds] = [options.ranks, options.parts, options.steps, options.rounds].map(Number);
const SETTINGS = [{ ranks: 1 }, { ranks }, { ranks, partitioned: true }];

describeMachine();
await withServer(async (server) => {
  const { id } = await server.uploadFolder("graph", await graphFolder(options.graph));
  const run = async (runtime, limit) => {
    const { result } = await server.run({
      dataset: id,
      seed: 0,
      // No validation: only the steps are timed.
      split: { train: { count: 1024 * (steps + 1) }, val: { count: 0 }, test: { count: 0 } },
      model: { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 },
      sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024 },
      stop: { steps: limit },
      runtime: { backend: "cpu", threads: 1, samplerWorkers: 0, ...runtime },
    });
    return result;
  };
  const results = SETTINGS.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [i, runtime] of SETTINGS.entries()) results[i].push(await run(runtime, steps));
  const seconds = results.map((own) => median(own.map(({ timing }) => timing.stepSeconds)));
  const rowOf = (runtime, { bytesPerStep = 0, heldShares = [1], sampled }) => ({
    ...runtime,
    "input nodes a rank": Math.round(sampled.nodes[0] / runtime.ranks),
    "kB sent a step": Math.round(bytesPerStep / 1000),
    "largest share held": Number(Math.max(...heldShares).toFixed(3)),
  });
  const timed = SETTINGS.map((runtime, i) => ({
    ...rowOf(runtime, results[i][0]),
    ms: milliseconds(seconds[i]),
    "speed-up": ratio(seconds[0], seconds[i]),
  }));
  const cut = { ranks: parts, partitioned: true };
  console.table([...timed, rowOf(cut, await run(cut, 3))]);
});
