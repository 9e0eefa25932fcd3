// Import, an epoch and inference on products-tenth and on a graph ten times as large, which is ogbn-products' size.
//
// At the larger size, each layer's output in inference goes to a mapped file, which the system must zero and write out.
import { parseArgs } from "node:util";
import { describeMachine, megabytes, ratio } from "./figures.mjs";
import { graphFolder } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({ options: { scale: { type: "string", default: "10" } } });

async function measure(server, scale) {
  const dataset = await server.uploadFolder("graph", await graphFolder("products-tenth", scale));
  const { result } = await server.run({
    dataset: dataset.id,
    seed: 0,
    model: { layers: 3, hidden: 256 },
    sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024, dropLast: true },
    stop: { epochs: 1 },
  });
  const seconds = {
    import: dataset.seconds,
    epoch: result.steps * result.timing.stepSeconds,
    inference: result.timing.inferenceSeconds,
  };
  const times = Object.entries(seconds).map(([phase, own]) => `${phase} ${own.toFixed(1)} s`);
  console.log(
    `${dataset.counts.edges} edges: ${times.join(", ")}; peak memory ${megabytes(result.peakMemoryBytes)} MB`,
  );
  return { seconds, edges: dataset.counts.edges };
}

describeMachine();
await withServer(async (server) => {
  const [small, large] = [await measure(server, 1), await measure(server, Number(options.scale))];
  for (const phase of Object.keys(small.seconds)) {
    console.log(
      `${phase}: ${ratio(large.seconds[phase] / large.edges, small.seconds[phase] / small.edges)} the time for each edge`,
    );
  }
});
