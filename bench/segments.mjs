// Adds a few rows to a large dataset 30 times, through HTTP, and trains on the first version and on the last.
//
// That is too few additions for a merge. A job's time is the better of two runs, from submission to end. The manual's
// figure for orders is of `--only orders --versions 5`. An addition reads only the rows that it names, but the report's
// degrees, and a relation with times or isolated nodes, take a pass over one array.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, median } from "./figures.mjs";
import { withServer } from "./server.mjs";

const { values: flags } = parseArgs({
  options: {
    only: { type: "string" },
    versions: { type: "string", default: "30" },
    steps: { type: "string", default: "300" },
    rounds: { type: "string", default: "2" },
  },
});

/** A short job on a small model, in which splicing shows more than in a usual one. */
const JOB = {
  seed: 0,
  model: { kind: "sage", layers: 2, hidden: 32 },
  sampler: { kind: "neighbor", fanouts: [5, 5], batchSize: 256 },
};

let state = 1;
function below(count) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * count);
}

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const date = (day) => new Date(Date.UTC(2020, 0, 1 + day)).toISOString().slice(0, 10);
const DATES = range(2000, date);
const edges = (count, nodes) => ["src,dst", count, () => `n${below(nodes)},n${below(nodes)}`];

/** Rows draw their cells from a pool, since making up 50 million numbers would take longer than all the rest. */
function nodes(first, count, columns) {
  const pool = range(Math.min(count, 1000), () => range(columns, () => below(100) / 10).join());
  const header = `id,label,${range(columns, (c) => `x${c}`)}`;
  return [header, count, (i) => `n${first + i},${"abc"[below(3)]},${pool[below(pool.length)]}`];
}

function shop(day, firstOrder, count) {
  const dayOf = (i) => (day === 0 ? Math.floor((1000 * i) / count) : 1000 + day);
  const order = (i) => `o${firstOrder + i},c${below(100_000)},${DATES[dayOf(i)]},${below(9000) / 100}`;
  return {
    "tables.orders": ["order_id,customer_id,order_date,total", count, order],
    "tables.lines": ["order_id,quantity", 2 * count, (i) => `o${firstOrder + (i >> 1)},${1 + below(5)}`],
  };
}

/** A table is its header, its number of rows and a function that makes one. */
const CASES = {
  edges: {
    title: "10 edges onto 10 million, among a million nodes",
    first: () => ({ nodes: nodes(0, 1e6, 4), edges: edges(1e7, 1e6) }),
    next: () => ({ edges: edges(10, 1e6) }),
  },
  columns: {
    title: "10 nodes and 10 edges onto 100,000 nodes of 500 columns",
    first: () => ({ nodes: nodes(0, 1e5, 500), edges: edges(1e6, 1e5) }),
    next: (day) => ({ nodes: nodes(1e5 + 10 * (day - 1), 10, 500), edges: edges(10, 1e5 + 10 * day) }),
  },
  orders: {
    title: "1,000 orders and their lines onto a million and 2 million",
    first: () => ({
      "tables.customers": ["customer_id,created_at,label", 1e5, (i) => `c${i},${DATES[below(500)]},${"ab"[below(2)]}`],
      ...shop(0, 0, 1e6),
    }),
    next: (day) => shop(day, 1e6 + 1000 * (day - 1), 1000),
  },
};

function writeTable(file, [header, count, row]) {
  fs.writeFileSync(file, `${header}\n`);
  for (let start = 0; start < count; start += 10_000) {
    fs.appendFileSync(file, range(Math.min(10_000, count - start), (i) => `${row(start + i)}\n`).join(""));
  }
}

async function measure(server, folder, name, { title, first, next }) {
  const kib = () => Number.parseInt(execFileSync("du", ["-sk", path.join(server.dataDir, "datasets")]).toString(), 10);
  async function upload(tables, base) {
    const body = new FormData();
    body.set(base ? "base" : "name", name);
    for (const [part, table] of Object.entries(tables)) {
      writeTable(path.join(folder, part), table);
      body.set(part, await fs.openAsBlob(path.join(folder, part)), `${part}.csv`);
    }
    const began = performance.now();
    const dataset = await server.call("/v1/datasets?wait=60", { method: "POST", body });
    await server.ended("datasets", dataset);
    return (performance.now() - began) / 1000;
  }
  async function train(dataset) {
    const began = performance.now();
    await server.run({ ...JOB, dataset, stop: { steps: Number(flags.steps), patience: null } });
    return (performance.now() - began) / 1000;
  }

  const whole = await upload(first());
  const wholeKib = kib();
  const seconds = [];
  for (let day = 1; day <= Number(flags.versions); day++) seconds.push(await upload(next(day), true));
  console.log(`${title}:`);
  console.log(`  the whole import: ${whole.toFixed(1)} s, ${Math.round(wholeKib / 1024)} MiB`);
  const each = Math.round((kib() - wholeKib) / seconds.length);
  console.log(
    `  an addition: ${median(seconds).toFixed(2)} s, at most ${Math.max(...seconds).toFixed(2)}, and ${each} KiB`,
  );
  const times = { first: [], last: [] };
  for (let round = 0; round < Number(flags.rounds); round++) {
    times.first.push(await train(`${name}@1`));
    times.last.push(await train(name));
  }
  const [onFirst, onLast] = [times.first, times.last].map((all) => Math.min(...all).toFixed(2));
  if (times.last.length > 0) console.log(`  a job: ${onFirst} s on the first version, ${onLast} s on the last`);
}

describeMachine();
for (const [name, setting] of Object.entries(CASES)) {
  if (flags.only && flags.only !== name) continue;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-segments-"));
  try {
    await withServer((server) => measure(server, folder, name, setting));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
