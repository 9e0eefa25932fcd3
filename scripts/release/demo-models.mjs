// Small models of every task and every architecture on the demo data, and what they answer.
import { ADMIN_KEY } from "./client.mjs";
import { addDemoData } from "./demo-data.mjs";

const PAPERS = ["paper-0", "paper-6", "paper-2001"];
const USERS = ["user-0", "user-8"];
const CITATIONS = [
  { src: "paper-new", dst: "paper-0" },
  { src: "paper-77", dst: "paper-new" },
];
const PURCHASES = [
  { src: "user-new", dst: "item-3", relation: "buys", values: { weight: 2, time: 1_720_000_000 } },
  { src: "user-0", dst: "item-new", relation: "buys", values: { weight: 5, time: 1_725_000_000 } },
  { src: "item-new", dst: "category-2", relation: "belongs_to" },
];

const aboutPapers = (values) => [
  { nodes: PAPERS, embeddings: true },
  { nodes: ["paper-new", "paper-0"], add: { nodes: [{ id: "paper-new", values }], edges: CITATIONS } },
];

const aboutUsers = (values) => [
  { nodes: USERS },
  {
    nodes: ["user-new", "user-0"],
    add: {
      nodes: [
        { id: "user-new", type: "user", values },
        { id: "item-new", type: "item", values: { f0: 1.2, f5: -0.4 } },
      ],
      edges: PURCHASES,
    },
  },
];

/** The same questions as top-k, and some pairs. */
const withLinks = (requests, pairs) => [...requests.map((request) => ({ ...request, topK: 3 })), { pairs }];

const WORDS = { word0: 1, word5: 1, word12: 0 };
const BY_WORDS = aboutPapers(WORDS);
const BY_COLUMNS = aboutPapers({
  pages: 12,
  downloads: 90_000,
  venue: "unheard of",
  published: "2025-03-01",
  open: true,
  title: "sparse graph proofs",
  style: [0.5, -0.5],
});
const BY_PROFILE = aboutUsers({ age: 41, region: "east", joined: "2023-06-15" });
const PAPER_LINKS = withLinks(BY_WORDS, [
  ["paper-0", "paper-6"],
  ["paper-9", "paper-2001"],
]);
const SHOP_PAIRS = [
  ["user-0", "item-1"],
  ["user-8", "item-700"],
];

const METHANOL = {
  elements: ["C", "O", "H", "H", "H", "H"],
  positions: [
    [0, 0, 0],
    [1.42, 0, 0],
    [-0.36, 1.03, 0],
    [-0.36, -0.51, 0.89],
    [-0.36, -0.51, -0.89],
    [1.74, -0.9, 0],
  ],
};
const FORMALDEHYDE = {
  elements: ["C", "O", "H", "H"],
  positions: [
    [0, 0, 0],
    [1.2, 0, 0],
    [-0.58, 0.94, 0],
    [-0.58, -0.94, 0],
  ],
  bonds: [
    [0, 1, 2],
    [0, 2, 1],
    [0, 3, 1],
  ],
};
const MOLECULES = [{ nodes: ["mol-0", "mol-41"], embeddings: true }, { molecules: [METHANOL, FORMALDEHYDE] }];

const COLUMNS = { columns: ["pages", "downloads", "venue", "published", "open", "title", "style", "word0"] };
const FEW_COLUMNS = { columns: ["pages", "downloads", "venue", "published", "open", "style"] };
const LINKS = { kind: "link-prediction" };
const SE3 = { kind: "se3-transformer", layers: 1, degrees: 2, channels: 4, heads: 1 };

/** By dataset and then by name: a job's request, and the questions for its model. */
const MODELS = {
  "demo-citations": {
    "topics-default": [{}, BY_WORDS],
    "topics-gcn-gas": [{ preset: "gas" }, BY_WORDS],
    "topics-gat": [{ model: { kind: "gat", heads: 2, outputHeads: 2 } }, BY_WORDS],
    "topics-appnp": [{ model: { kind: "appnp", layers: 3 }, features: { scaling: "standard" } }, BY_WORDS],
    "topics-gcnii": [{ model: { kind: "gcnii", layers: 3, sharedWeights: false } }, BY_WORDS],
    "topics-skip": [{ model: { kind: "sage", skip: true } }, BY_WORDS],
    "citations-default": [{ task: LINKS }, PAPER_LINKS],
    "citations-gcn": [{ task: { ...LINKS, loss: "bce", decoder: "dot" }, model: { kind: "gcn" } }, PAPER_LINKS],
  },
  papers: {
    "impact-default": [{ task: { target: "impact" }, features: COLUMNS }, BY_COLUMNS],
    "impact-pna": [{ task: { target: "impact" }, features: FEW_COLUMNS, model: { kind: "pna" } }, BY_COLUMNS],
    "tags-gin": [{ task: { target: "tags" }, features: COLUMNS, model: { kind: "gin" } }, BY_COLUMNS],
    "flagged-mlp": [
      { task: { target: "flagged", threshold: "validation" }, features: COLUMNS, model: { kind: "mlp" } },
      BY_COLUMNS,
    ],
  },
  "demo-shop": {
    "tastes-default": [{ task: { nodeType: "user" }, features: { embedding: 4 } }, aboutUsers({})],
    "purchases-default": [{ task: LINKS }, withLinks(aboutUsers({}), SHOP_PAIRS)],
  },
  customers: {
    "spend-gat": [{ task: { nodeType: "user", target: "spend" }, model: { kind: "gat", heads: 2 } }, BY_PROFILE],
    "tastes-rgcn": [{ task: { nodeType: "user" }, model: { kind: "rgcn", bases: 2 } }, BY_PROFILE],
    "purchases-rgcn": [
      { task: { ...LINKS, decoder: "distmult", loss: "bce" }, split: { kind: "time" }, model: { kind: "rgcn" } },
      withLinks(BY_PROFILE, SHOP_PAIRS),
    ],
  },
  "demo-molecules": {
    "bond-se3": [{ model: SE3 }, MOLECULES],
    "bond-gcn": [{ model: { kind: "gcn", cutoff: 2 } }, MOLECULES],
  },
  compounds: {
    "kind-gin": [{ task: { target: "kind" }, model: { kind: "gin" } }, MOLECULES],
    "kind-se3": [{ task: { target: "kind" }, model: { ...SE3, degrees: 3, pooling: "mean" } }, MOLECULES],
    "energy-sage": [{ task: { target: "energy" }, model: { kind: "sage", pooling: "sum" } }, MOLECULES],
  },
};

const COMMON = {
  seed: 1,
  optimizer: { learningRate: 0.002 },
  stop: { epochs: 4, patience: null },
  runtime: { threads: 1, samplerWorkers: 0 },
  baselines: false,
};

/** A model whose units have all died would pass whatever became of its layers, and ties have no order to keep. */
function assertVaried(name, predictions) {
  for (const list of [predictions, ...predictions.map(({ top = [] }) => top)]) {
    const answers = list.map(({ score, top, values, probabilities }) =>
      JSON.stringify([score, top, values, probabilities]),
    );
    if (new Set(answers).size < list.length) throw new Error(`${name} gives one answer twice: ${answers}`);
  }
}

export async function populateWithDemos(client, structuresOf) {
  const { send, ended, predict } = client;
  const datasets = [];
  const files = {};
  const models = [];
  for (const name of await addDemoData(client, structuresOf)) {
    const { id, kind, counts } = await send("GET", `/v1/datasets/${name}`);
    datasets.push({ id, name, kind, counts });
  }
  for (const [dataset, jobs] of Object.entries(MODELS)) {
    for (const [name, [spec, requests]] of Object.entries(jobs)) {
      const model = spec.model?.kind === SE3.kind ? spec.model : { hidden: 8, ...spec.model };
      const { id } = await send("POST", "/v1/jobs", { ...COMMON, ...spec, dataset, name, model });
      const job = await ended(id, "succeeded");
      const answers = [];
      for (const request of requests) answers.push({ request, predictions: await predict(name, request) });
      for (const { predictions } of answers) assertVaried(name, predictions);
      const file = `${name}.safetensors`;
      files[file] = await send("GET", `/v1/models/${name}/weights`);
      const { classes, metrics } = await send("GET", `/v1/models/${name}`);
      models.push({ name, dataset, file, job: id, task: job.spec.task.kind, classes, metrics, answers });
    }
  }
  return { files, expected: { adminKey: ADMIN_KEY, datasets, models } };
}
