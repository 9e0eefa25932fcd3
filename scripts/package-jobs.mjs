// What test-package.mjs has an installed package learn. Each dataset has a planted signal, which the answers must show.
import assert from "node:assert/strict";

const WEEKS = 30;
const CUSTOMERS = 40;
const RINGS = [
  "c1ccccc1",
  "c1ccncc1",
  "c1ccoc1",
  "c1ccsc1",
  "c1cncnc1",
  "C1CC1",
  "C1CCC1",
  "C1CCCC1",
  "C1CCOC1",
  "C1CCNCC1",
];

const range = (count) => Array.from({ length: count }, (_, i) => i);
const csv = (name, lines) => new File([`${lines.join("\n")}\n`], `${name}.csv`);
const dateOf = (week) => new Date(Date.UTC(2024, 0, 1 + 7 * week)).toISOString().slice(0, 10);

async function train(client, request) {
  const { id } = await client.createJob({ seed: 0, stop: { steps: 60 }, ...request });
  const job = await client.waitForJob(id, { signal: AbortSignal.timeout(300_000) });
  assert.equal(job.status, "succeeded", JSON.stringify(job.error));
  assert.equal(job.result.backend, "cpu");
  return job.result.model;
}

/** Customers with even numbers order every week, and the others only in the first. */
export async function trainFromTables(client) {
  const customers = range(CUSTOMERS).map((c) => `c${c},${["north", "south", "west"][c % 3]}`);
  const products = range(5).map((p) => `p${p},${p + 0.5}`);
  const orders = range(CUSTOMERS).flatMap((c) =>
    range(c % 2 === 0 ? WEEKS : 1).map((week) => `o${c}-${week},c${c},p${(c + week) % 5},${dateOf(week)}`),
  );
  const files = {
    "tables.customers": csv("customers", ["customer_id,region", ...customers]),
    "tables.products": csv("products", ["product_id,price", ...products]),
    "tables.orders": csv("orders", ["order_id,customer_id,product_id,placed_at", ...orders]),
  };
  await client.uploadDataset({ name: "shop", files });
  const forecast = { of: "count", table: "orders", window: "14d", above: 0 };
  const model = await train(client, { dataset: "shop", task: { nodeType: "customers", forecast }, baselines: false });
  const { predictions } = await client.predict(model, { nodes: ["c0", "c1"] });
  assert.deepEqual(
    predictions.map(({ label }) => label),
    ["1", "0"],
  );
}

/** The target grows with the length of a ring's side chain. */
export async function trainFromSmiles(client) {
  const rows = RINGS.flatMap((ring) => range(8).map((length) => `${"C".repeat(length)}${ring},${length - 3.5}`));
  await client.uploadDataset({ name: "chains", files: { molecules: csv("chains", ["smiles,reach", ...rows]) } });
  const model = await train(client, {
    dataset: "chains",
    task: { target: "reach" },
    model: { kind: "dmpnn", hidden: 32 },
  });
  const { predictions } = await client.predict(model, { smiles: ["CC1CCCCC1", "CCCCCCCC1CCCCC1"] });
  const [short, long] = predictions.map(({ values }) => values.reach);
  assert(long > short + 1, `A chain of 7 carbons got ${long}, and a chain of 1 got ${short}`);
}
