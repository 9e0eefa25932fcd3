import { expect, test } from "vitest";
import type { Job } from "../../src/spec/job-reply.js";
import { communities, form } from "../api/client.js";
import { onEachDatabase, refused } from "./visit.js";

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const day = (days: number): string => new Date(Date.UTC(2024, 0, 1 + days)).toISOString().slice(0, 10);
const BRIEF = { seed: 0, stop: { steps: 2 }, baselines: false };

onEachDatabase("The training form", (visit) => {
  const field = (label: string) => visit.tab.page.getByLabel(label, { exact: true });
  const options = (label: string): Promise<string[]> => field(label).locator("option").allInnerTexts();
  const alert = (): Promise<string> => visit.tab.page.getByRole("alert").last().innerText();
  const choose = (label: string, text: string): Promise<unknown> => field(label).selectOption({ label: text });
  const setMore = (fields: object) => visit.tab.page.getByLabel("Other fields").fill(JSON.stringify(fields));

  async function open(name: string, parts: Parameters<typeof form>[0]): Promise<void> {
    const { id } = await visit.client.ok("POST", "/v1/datasets", {
      body: form({ name: `training-${name}`, ...parts }),
    });
    await visit.tab.go(`datasets/${id}`);
    await visit.tab.sees(`training-${name}@1`);
    await visit.tab.page
      .locator("form", { has: field("What to predict") })
      .getByText("More options", { exact: true })
      .click();
    await setMore(BRIEF);
  }

  /** Gives the spec of the job that the form starts, which is then cancelled. */
  async function start(): Promise<Job["spec"]> {
    await visit.tab.press("Start training");
    await visit.tab.page.waitForURL(/#\/jobs\/job_/);
    const id = visit.tab.page.url().split("/").at(-1);
    await visit.client.request("POST", `/v1/jobs/${id}/cancel`);
    return (await visit.client.ok<Job>("GET", `/v1/jobs/${id}`)).spec;
  }

  const { nodes, edges } = communities(30);
  const costs = edges.map((line, i) => `${line},${i === 0 ? "cost" : (i % 7) / 2}`);

  test("offers what works for each goal, and merges More options or names the conflict", async () => {
    await open("nodes", { nodes, edges: costs });
    await visit.tab.sees("For each node, predict label as a class.");
    expect(await options("Preset")).toEqual(["Defaults", "labor", "graphbolt", "gas"]);
    expect(await options("Architecture")).not.toContain("se3-transformer");
    await choose("Preset", "labor");
    await choose("What to predict", "cost of edges");
    await visit.tab.sees("For each edge, predict cost as a number.");
    expect(await options("Preset")).toEqual(["Defaults"]);

    await choose("What to predict", "New links");
    await visit.tab.sees(/Predict new .* links/);
    await choose("Architecture", "gcn");
    await field("Most epochs").fill("2");
    await setMore({ stop: { epochs: 5 } });
    await visit.tab.press("Start training");
    expect(await alert()).toMatch(/"Most epochs".* 2, but More options sets it to 5/);
    await setMore({ modle: {} });
    await visit.tab.press("Start training");
    await expect.poll(alert).toMatch(/modle.*model/);
    expect(visit.tab.faults.splice(0)).toEqual([refused(400)]);

    await setMore({ ...BRIEF, model: { hidden: 8 } });
    await field("Seconds to search").fill("5");
    await field("Model name").fill(" training-named ");
    await visit.tab.page.getByLabel("Train again").check();
    expect(await start()).toMatchObject({
      name: "training-named",
      task: { kind: "link-prediction" },
      model: { kind: "gcn", hidden: 8 },
      stop: { epochs: 2, steps: 2 },
      search: { seconds: 5 },
      refit: true,
    });
  });

  test("takes no id for the target, and asks when timed examples are judged", async () => {
    const accounts = range(30).map((v) => `n${v},name-${v},${1000 + v},${day(v)},${v % 2}`);
    const payments = range(90).map((i) => `n${i % 30},n${(i + 1) % 30},${day(30 + i)}`);
    await open("timed", { nodes: ["id,label,number,time,fraud", ...accounts], edges: ["src,dst,time", ...payments] });
    expect(await options("What to predict")).toEqual(["Choose…", "New links", "A forecast", "fraud"]);
    await choose("What to predict", "fraud");
    await expect.poll(alert).toContain("Only 0 of the 30 examples have an edge");
    await visit.tab.look("train-timed");
    await field("Judge after").fill("40d");
    await visit.tab.sees("predict fraud as a class, 40 days after its own time.");
    expect(await start()).toMatchObject({ task: { target: "fraud", after: "40d" } });
  });

  test("says what a forecast will predict, and starts it", async () => {
    const orders = range(200).map(
      (i) => `o${i},c${i % 10},p${i % 3},${day(i)},${i % 2 ? "web" : "store"},${(i % 9) + 0.5}`,
    );
    await open("tables", {
      "tables.customers": ["customer_id,region", ...range(10).map((c) => `c${c},r${c % 2}`)],
      "tables.products": ["product_id,price", ...range(3).map((p) => `p${p},${p + 0.5}`)],
      "tables.orders": ["order_id,customer_id,product_id,placed_at,channel,amount", ...orders],
    });
    await visit.tab.sees("For each of the customers, predict the number of its rows of orders in the next 30 days.");
    await choose("Measure", "List");
    await visit.tab.sees("list the likeliest product_id values");
    await choose("For each of", "products");
    await visit.tab.sees("For each of the products, list the likeliest customer_id values");
    await choose("Measure", "Sum");
    expect(await options("Of column")).toEqual(["amount"]);
    await field("Window").fill("soon");
    await expect.poll(alert).toContain('cannot be "soon"');
    await field("Window").fill("2w");
    await field("Above").fill("10");
    await field("Active within").fill("60d");
    await visit.tab.press("Add a filter");
    await choose("Column", "channel");
    await field("Value").fill("web");
    await visit.tab.sees(
      "For each of the products with a row of orders in the last 60 days, predict whether the total amount of its rows of orders in the next 2 weeks is above 10. Only rows count where channel is web.",
    );
    await visit.tab.look("train-forecast");
    const where = { channel: { in: ["web"] } };
    const forecast = { of: "sum", table: "orders", column: "amount", window: "2w", above: 10, active: "60d", where };
    expect(await start()).toMatchObject({ task: { nodeType: "products", forecast } });
  });

  test("waits for a choice among molecules' properties, and offers no model that needs 3D", async () => {
    const rows = range(24).map((i) => `${"C".repeat(i + 1)}O,${i / 3},${(i % 5) / 4}`);
    const molecules = ["smiles,logp,charge", ...rows];
    await open("molecules", { molecules });
    await visit.tab.press("Start training");
    expect(await alert()).toContain("Choose a goal");
    await choose("What to predict", "Every numeric property");
    await visit.tab.sees("For each molecule, predict logp, charge as a number.");
    expect(await options("Architecture")).toContain("dmpnn");
    expect(await options("Architecture")).not.toContain("se3-transformer");
    expect(await options("Preset")).toEqual(["Defaults"]);
    expect(await start()).toMatchObject({ task: { kind: "graph-regression", target: ["logp", "charge"] } });
  });
});
