// Predictions over HTTP from a 3 × 256 GraphSAGE, beside a bare Node server that sends the same reply, and beside the
// whole pass that a new node would otherwise need.
// node bench/serve.mjs [--graph products-tenth] [--model sage] [--seconds 10]
//
// It runs on the embedded database and without keys, and the client shares the server's cores.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { below, normal } from "../dist/engine/random.js";
import { describeMachine, ratio } from "./figures.mjs";
import { load, percentile } from "./load.mjs";
import { graphFolder } from "./peers.mjs";
import { withServer } from "./server.mjs";

const DEFAULTS = { graph: "products-tenth", model: "sage", seconds: "10" };
const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]);
const { values } = parseArgs({ options: Object.fromEntries(options) });
const seconds = Number(values.seconds);
const ROUTE = "/v1/models/served/predict";
const CONNECTIONS = 4;

const BARE = `const server = require("node:http").createServer((request, reply) =>
  request.resume().on("end", () => reply.end(process.argv[1]))).listen(0, "127.0.0.1", () => console.log(server.address().port))`;

async function withBareServer(reply, use) {
  const child = spawn(process.execPath, ["-e", BARE, JSON.stringify(reply)], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    return await use(`http://127.0.0.1:${Number((await once(child.stdout, "data"))[0])}`);
  } finally {
    child.kill();
  }
}

const spread = ({ times }) =>
  `median ${percentile(times, 0.5).toFixed(2)} ms, 99th percentile ${percentile(times, 0.99).toFixed(2)} ms`;

async function knownNodes(url, body) {
  await load(url, ROUTE, { body, connections: CONNECTIONS, seconds: 3 });
  const alone = await load(url, ROUTE, { body, seconds });
  return { alone, crowd: await load(url, ROUTE, { body, connections: CONNECTIONS, seconds }) };
}

async function healthTimes(url) {
  const times = [];
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
    const began = performance.now();
    await (await fetch(`${url}/healthz`)).text();
    times.push(performance.now() - began);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return { times: times.sort((a, b) => a - b) };
}

describeMachine();
await withServer(async ({ url, call, post, run, uploadFolder }) => {
  const { id, counts } = await uploadFolder("served", await graphFolder(values.graph));
  const job = {
    dataset: id,
    baselines: false,
    model: { kind: values.model, layers: 3, hidden: 256 },
    sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024 },
  };
  const { spec } = await run({ ...job, stop: { steps: 5 } });
  const { columns } = (await call(`/v1/datasets/${id}/report`)).nodeTypes[0];
  let draws = 0;
  const anyNode = () => String(below(1, draws++, counts.nodes));
  const known = () => ({ nodes: [anyNode()] });
  const fresh = () => {
    const cells = columns
      .filter(({ name }) => spec.features.columns.includes(name))
      .map(({ name, width }) => [name, Array.from({ length: width }, () => normal(2, draws++))]);
    const edges = Array.from({ length: 10 }, anyNode).flatMap((other) => [
      { src: other, dst: "new" },
      { src: "new", dst: other },
    ]);
    return { nodes: ["new"], add: { nodes: [{ id: "new", values: Object.fromEntries(cells) }], edges } };
  };

  const began = performance.now();
  const reply = await post(ROUTE, known());
  const wholePass = performance.now() - began;
  const [ours, bare] = [await knownNodes(url, known), await withBareServer(reply, (own) => knownNodes(own, known))];
  console.log(`A known node, one request at a time: ${spread(ours.alone)}; bare server: ${spread(bare.alone)}`);
  const rates = [ours, bare].map(({ crowd }) => Math.round(crowd.perSecond));
  console.log(`With ${CONNECTIONS} connections: ${rates[0]} a second, ${spread(ours.crowd)}; bare server: ${rates[1]}`);

  await load(url, ROUTE, { body: fresh, seconds: 2 });
  const added = await load(url, ROUTE, { body: fresh, seconds });
  const gain = ratio(wholePass, percentile(added.times, 0.5));
  console.log(`A new node with ten edges each way: ${spread(added)}; loading and a whole pass take ${gain} as long`);

  const training = await post("/v1/jobs", { ...job, name: "other", stop: { seconds: 10 * seconds + 60 } });
  const step = async () => (await call(`/v1/jobs/${training.id}?wait=1`)).progress?.step ?? 0;
  while ((await step()) < 2);
  const [before, [busy, health]] = [
    await step(),
    await Promise.all([load(url, ROUTE, { body: known, seconds }), healthTimes(url)]),
  ];
  const steps = (await step()) - before;
  console.log(
    `While a job took ${steps} steps on every core: a known node ${spread(busy)}; /healthz ${spread(health)}`,
  );
  await post(`/v1/jobs/${training.id}/cancel?wait=60`, {});
});
