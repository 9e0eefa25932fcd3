// Fills a server with a little of everything, all synthetic, and notes what it answers.
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_KEY } from "./client.mjs";

const range = (count) => Array.from({ length: count }, (_, i) => i);
const wave = (x) => Math.sin(x).toFixed(3);

const DATASETS = {
  papers: {
    "nodes.csv": [
      "id,label,a,b,venue",
      ...range(90).map((v) => `n${v},${"xyz"[v % 3]},${wave(v % 3)},${wave(7 * v)},${"pq"[v % 2]}`),
    ],
    "edges.csv": ["src,dst", ...range(90).flatMap((v) => [3, 12].map((hop) => `n${(v + hop) % 90},n${v}`))],
  },
  shop: {
    "nodes.user.csv": ["id,age", ...range(40).map((v) => `u${v},${wave(v)}`)],
    "nodes.item.csv": ["id,price", ...range(30).map((v) => `i${v},${wave(3 * v)}`)],
    "edges.user.buys.item.csv": [
      "src,dst",
      ...range(200).map((e) => `u${e % 40},i${((e % 40) + 3 * Math.floor(e / 40)) % 30}`),
    ],
  },
  molecules: {
    "molecules.xyz": range(40).flatMap((m) => {
      const length = (1.1 + m / 200).toFixed(3);
      return ["3", `energy=${wave(m / 20)}`, "C 0 0 0", `${"ON"[m % 2]} ${length} 0 0`, "H -0.6 0.8 0"];
    }),
  },
};

const MOLECULE = {
  id: "m",
  elements: ["C", "O", "H"],
  positions: [
    [0, 0, 0],
    [1.2, 0, 0],
    [-0.6, 0.8, 0],
  ],
};
const COMMON = { seed: 1, stop: { epochs: 3, patience: null }, runtime: { threads: 1, samplerWorkers: 0 } };
const MODELS = [
  { dataset: "papers", model: { hidden: 8 }, request: { nodes: ["n0", "n1", "n2"] } },
  {
    dataset: "shop",
    model: { hidden: 8 },
    task: { kind: "link-prediction" },
    request: {
      pairs: [
        ["u0", "i1"],
        ["u5", "i20"],
      ],
    },
  },
  {
    dataset: "molecules",
    model: { layers: 1, degrees: 2, channels: 4, heads: 1 },
    task: { target: "energy" },
    request: { molecules: [MOLECULE] },
  },
];

export async function populate({ send, upload, ended, predict }) {
  for (const [name, tables] of Object.entries(DATASETS)) await upload({ name }, tables);

  const [models, files] = [[], {}];
  for (const { request, ...spec } of MODELS) {
    const name = spec.dataset;
    await ended((await send("POST", "/v1/jobs", { ...COMMON, ...spec, name })).id, "succeeded");
    const predictions = await predict(name, request);
    files[`${name}.safetensors`] = await send("GET", `/v1/models/${name}/weights`);
    models.push({ name, dataset: spec.dataset, file: `${name}.safetensors`, request, predictions });
  }
  await send("PUT", "/v1/models/papers/aliases/prod", { version: 1 });
  const { key } = await send("POST", "/v1/keys", { project: "default", role: "write", name: "frozen" });

  const endless = {
    ...COMMON,
    dataset: "papers",
    name: "unfinished",
    model: { hidden: 8 },
    stop: { epochs: 100_000, patience: null },
  };
  const { id } = await send("POST", "/v1/jobs", endless);
  while (!((await send("GET", `/v1/jobs/${id}`)).progress?.epoch > 1)) await sleep(10);
  await send("POST", `/v1/jobs/${id}/cancel`);
  const { checkpoint } = await ended(id, "cancelled");
  return {
    files,
    expected: { adminKey: ADMIN_KEY, key, alias: "papers@prod", cancelled: { id, epoch: checkpoint.epoch }, models },
  };
}
