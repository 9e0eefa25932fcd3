// One job with and without a crowd of WebSocket readers, in alternating rounds. Each reader must get every event in order.
// node bench/readers.mjs [--readers 500] [--rounds 3] [--steps 600] [--graph products-tenth]
import { once } from "node:events";
import { parseArgs } from "node:util";
import { WebSocket } from "ws";
import { describeMachine, median, milliseconds } from "./figures.mjs";
import { graphFolder } from "./peers.mjs";
import { withServer } from "./server.mjs";

const DEFAULTS = { readers: "500", rounds: "3", steps: "600", graph: "products-tenth" };
const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]);
const { values } = parseArgs({ options: Object.fromEntries(options) });

/** Resolves to the number of events. The readers share the job's cores, so they only look at each one's start. */
async function read(url) {
  const socket = new WebSocket(url);
  let seen = 0;
  socket.on("message", (message) => {
    if (!message.toString("latin1", 0, 20).startsWith(`{"seq":${++seen},`))
      throw new Error(`Not event ${seen}: ${message}`);
  });
  const [code] = await once(socket, "close");
  if (code !== 1000) throw new Error(`A stream closed with ${code}.`);
  return seen;
}

describeMachine();
await withServer(async ({ url, call, post, ended, uploadFolder }) => {
  await uploadFolder("watched", await graphFolder(values.graph));
  const spec = {
    dataset: "watched",
    seed: 0,
    baselines: false,
    model: { kind: "sage", layers: 2, hidden: 128 },
    sampler: { kind: "neighbor", fanouts: [10, 10], batchSize: 1024 },
    stop: { steps: Number(values.steps), patience: null },
  };

  async function stepSeconds(readers) {
    const { id } = await post("/v1/jobs", spec);
    const stream = `${url.replace("http", "ws")}/v1/jobs/${id}/stream`;
    const counts = await Promise.all(Array.from({ length: readers }, () => read(stream)));
    const { result } = await ended("jobs", { id });
    const { length } = (await call(`/v1/jobs/${id}/events?limit=10000`)).items;
    if (counts.some((count) => count !== length)) throw new Error(`A reader did not get all ${length} events.`);
    console.log(`${readers} readers, ${length} events: ${milliseconds(result.timing.stepSeconds)} ms a step`);
    return result.timing.stepSeconds;
  }

  const [alone, watched] = [[], []];
  for (let round = 0; round < Number(values.rounds); round++) {
    alone.push(await stepSeconds(0));
    watched.push(await stepSeconds(Number(values.readers)));
  }
  console.log(
    `With ${values.readers} readers a step takes ${(median(watched) / median(alone)).toFixed(3)} times as long.`,
  );
});
