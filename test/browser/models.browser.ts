import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import type { Explanation } from "../../src/spec/explanation.js";
import type { Job } from "../../src/spec/job-reply.js";
import { communities, form } from "../api/client.js";
import { onEachDatabase, refused } from "./visit.js";

const MARKUP = "<img src=x onerror=alert(1)> it's $HOME";
const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
const day = (i: number): string => new Date(Date.UTC(2024, 0, 1 + i)).toISOString().slice(0, 10);

onEachDatabase("models", (visit) => {
  const field = (label: string) => visit.tab.page.getByLabel(label, { exact: true }).first();
  const texts = (selector: string) => visit.tab.page.locator(selector).allTextContents();
  const upload = (parts: Parameters<typeof form>[0]) => visit.client.ok("POST", "/v1/datasets", { body: form(parts) });

  async function open(dataset: string, fields: object): Promise<Job> {
    const job = await visit.client.run({ dataset, seed: 0, baselines: false, stop: { steps: 2 }, ...fields });
    expect(job.error).toBeNull();
    await visit.tab.go(`models/${job.result?.model}`);
    await expect.poll(() => visit.tab.page.locator(`a[href$="${job.id}"]`).count()).toBeGreaterThan(0);
    await expect.poll(() => visit.tab.page.locator("textarea").first().inputValue()).not.toBe("");
    return job;
  }

  async function predict(): Promise<string[]> {
    await visit.tab.control("Predict").click();
    const rows = visit.tab.page.getByRole("table", { name: "Predictions" }).locator("tbody tr");
    await rows.first().waitFor();
    return rows.allInnerTexts();
  }

  async function download(label: string): Promise<Buffer> {
    const [file] = await Promise.all([visit.tab.page.waitForEvent("download"), visit.tab.control(label).click()]);
    return readFile(await file.path());
  }

  let trained: Job;
  let weights: Buffer;

  test("predicts what the API does, with sets, and clears the answers when it is refused", async () => {
    const { tab } = visit;
    const { nodes, edges } = communities(90);
    await upload({ name: "models-papers", nodes: nodes.map((line) => line.replace(",x,", `,${MARKUP},`)), edges });
    trained = await open("models-papers", { model: { kind: "sage", hidden: 16 }, stop: { epochs: 40 } });
    await field("Ids").fill(`n0\nn1 \n${MARKUP}`);
    await field("Coverage").selectOption("80%");
    const rows = await predict();
    const { predictions } = await visit.runCommand();
    expect(predictions).toMatchObject([{ label: MARKUP }, { id: "n1", label: "y" }, { id: MARKUP }]);
    expect(await texts(".answer b")).toEqual([MARKUP, "y"]);
    expect(rows[1]).toContain(`Cannot be ruled out: ${predictions[1].set.join(", ")}`);
    expect(rows[2]).toContain(predictions[2].error.detail);
    expect(await tab.page.locator("img").count()).toBe(0);

    await field("Coverage").selectOption("99%");
    await tab.press("Predict");
    await tab.sees("validation examples");
    expect(tab.faults.splice(0)).toEqual([refused(422)]);
    expect(await texts(".answer")).toEqual([]);
    await field("Coverage").selectOption("None");
  });

  test("draws an explanation's columns and edges", async () => {
    await field("Explain each answer").check();
    await predict();
    await field("Explanation for").selectOption("n1");
    const { features = [], edges = [] }: Explanation = (await visit.runCommand()).explanations[1];
    const columns = visit.tab.page.getByRole("figure", { name: "Columns" }).locator("dt");
    expect(await columns.allTextContents()).toEqual(features.map(({ column, value }) => `${column} = ${value}`));
    expect(await texts(".centre text")).toEqual(["n1"]);
    expect(edges.length).toBeGreaterThan(0);
    expect(await texts(".edge title")).toEqual(
      edges.map(({ src, dst, effect }) => expect.stringContaining(`${src} → ${dst} (edge): ${effect < 0 ? "−" : "+"}`)),
    );
    await visit.tab.look("model-nodes");
    await field("Explain each answer").uncheck();
  });

  test("reads a later version, finds an id that ends in a space, and scores everything into a file", async () => {
    const nodes = [JSON.stringify({ id: "n1 ", a: 1e6, b: 0, c: 0 })];
    const body = form({ base: "models-papers" });
    body.append("nodes", new Blob(nodes), "nodes.jsonl");
    await visit.client.ok("POST", "/v1/datasets", { body });
    await visit.tab.page.reload();
    await field("Dataset").selectOption("models-papers@2");
    await field("Ids").fill("n1 \nn1");
    const rows = await predict();
    expect(await texts(".asked")).toEqual(["n1 ", "n1"]);
    expect(rows.map((row) => row.includes("Unusual"))).toEqual([true, false]);

    await visit.tab.press("Score everything");
    await visit.tab.sees("91 rows");
    const lines = (await download("Download CSV")).toString().trim().split("\n");
    expect(lines).toHaveLength(92);
    expect(lines[2]).toMatch(/^n1,y,/);
    await visit.tab.look("model-scored");
  });

  test("sets an alias, which stops a deletion until it is removed, and downloads the model", async () => {
    const { tab, client } = visit;
    await field("Alias").fill(" prod ");
    await tab.press("Set alias");
    await tab.control("Remove prod").waitFor();
    expect(await client.ok("GET", "/v1/models/models-papers@prod")).toMatchObject({ id: trained.result?.model });
    weights = await download("Download weights");
    expect(weights.equals((await client.request("GET", "/v1/models/models-papers/weights")).bytes)).toBe(true);
    expect((await download("Download card")).toString()).toMatch(/^# models-papers, version 1/);

    await client.ok("DELETE", `/v1/jobs/${trained.id}`);
    await tab.page.reload();
    await tab.sees("a job (deleted)");
    expect(await tab.page.locator(`a[href$="${trained.id}"]`).count()).toBe(0);
    await tab.control("Delete").click();
    await tab.control("Delete models-papers@1 for good").click();
    await tab.sees('The alias "prod" points at it');
    expect(tab.faults.splice(0)).toEqual([refused(409)]);
    await tab.look("model-in-use");
    await tab.control("Remove prod").click();
    await tab.control("Remove prod").waitFor({ state: "detached" });
    await tab.control("Delete models-papers@1 for good").click();
    await tab.sees("Import a model");
    expect((await client.request("GET", "/v1/models/models-papers")).status).toBe(404);
  });

  test("imports a model, and asks for a dataset to read", async () => {
    const { tab } = visit;
    const file = { name: "papers.safetensors", mimeType: "application/octet-stream", buffer: weights };
    await tab.page.locator("input[type=file]").setInputFiles(file);
    await field("Name").fill("models-imported ");
    await tab.look("models");
    await tab.control("Import").click();
    await field("Ids").fill("n1");
    await tab.press("Predict");
    await tab.sees("imported without a dataset");
    await field("Dataset").selectOption("models-papers@1");
    await predict();
    expect(await texts("h1, .answer b")).toEqual(["models-imported@1", "y"]);
  });

  test("lists and scores links", async () => {
    await open("models-papers@1", { name: "models-links", task: { kind: "link-prediction" } });
    await field("Ids").fill("n0");
    await field("List length").fill("90");
    await field("Existing links").selectOption("Include");
    await field("Ids to leave out").fill("n5 ");
    const listed = async (): Promise<string[]> => (await predict())[0].match(/n\d+/g) ?? [];
    const all = await listed();
    expect(all).toContain("n87");
    expect(all).not.toContain("n5");
    await field("Existing links").selectOption("Leave out");
    expect(await listed()).not.toContain("n87");
    await field("Ask for").selectOption("pairs");
    await field("Pairs").fill('n0 , "n3"');
    await field("Explain each answer").check();
    expect(await predict()).toEqual([expect.stringMatching(/^n0 → n3\s+-?\d/)]);
    expect(await texts(".centre text")).toEqual(["n0", "n3"]);
    await visit.tab.look("model-links");
  });

  test("scores an edge by its columns, and forecasts a window", async () => {
    const row = (i: number): string => `a${i % 20},a${(i * 7 + 3) % 23},${day(i / 3)},${(i * 37) % 100}.5,${i % 4 < 1}`;
    await upload({ name: "models-payments", edges: ["src,dst,time,amount,fraud", ...range(400).map(row)] });
    await open("models-payments", { task: { target: "fraud" }, model: { hidden: 8 } });
    await field("Pairs").fill("a1, a2");
    await field("amount").fill("much");
    await visit.tab.control("Predict").click();
    await visit.tab.sees('cannot be "much"');
    expect(visit.tab.faults.splice(0)).toEqual([refused(422)]);
    await field("amount").fill("95");
    expect(await predict()).toEqual([expect.stringMatching(/^a1 → a2\s+(true|false)/)]);

    const forecast = { of: "sum", table: "edge", column: "amount", path: ["src"], window: "10d" };
    await open("models-payments", { name: "models-spend", task: { forecast }, model: { hidden: 8 } });
    await field("Ids").fill("a1");
    await field("Forecast from").fill("2024-04-01");
    await field("Coverage").selectOption("80%");
    await field("Explain each answer").check();
    expect((await predict())[0]).toMatch(/\(\S+ to \S+\).*after 2024-04-01.*up to 2024-04-11/s);
    await visit.tab.look("model-forecast");

    const task = { forecast: { ...forecast, of: "list", column: "dst" } };
    await open("models-payments", { name: "models-payees", task, model: { hidden: 8 } });
    await field("Ids").fill("a1");
    await field("Explain each answer").check();
    expect((await predict())[0]).toContain("For the time after 2024-05-13, up to 2024-05-23");
    expect(await texts(".answer .chip")).toHaveLength(5);
  });

  test("colours a molecule's atoms, from a SMILES and from a file", async () => {
    const rows = range(40).map((i) => `${["Cl", "O", "N", "F"][i % 4]}${"C".repeat(1 + i / 4)}c1ccccc1,${i % 4}.${i}`);
    await upload({ name: "models-assay", molecules: ["smiles,logD", ...rows] });
    await open("models-assay", { split: { kind: "random" }, model: { hidden: 8 }, ensemble: 2 });
    await field("Ask for").selectOption("smiles");
    await field("SMILES").fill("CC(=O)Oc1ccccc1C(=O)O");
    await field("Explain each answer").check();
    await predict();
    const [{ atoms }] = (await visit.runCommand()).explanations;
    const deepest = visit.tab.page.locator('.molecule circle[opacity^="0.7"], .molecule circle[opacity^="0.6999"]');
    expect(await deepest.allTextContents()).toContainEqual(expect.stringContaining(` ${atoms[0].index}: `));
    expect(await texts(".molecule circle")).toHaveLength(13);
    expect(await texts(".molecule path")).toHaveLength(13);
    await visit.tab.look("model-molecule");

    await field("Ask for").selectOption("file");
    await visit.tab.drop({ "water.xyz": ["3", "water", "O 0 0 0", "H 0.96 0 0", "H -0.24 0.93 0"] });
    await predict();
    expect(await texts(".chip")).toEqual([expect.stringMatching(/^logD -?\d/)]);
    expect(await texts(".molecule text")).toEqual(["OH₂", "0"]);
  });
});
