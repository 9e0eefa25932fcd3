// One visit, in order: each test goes on from where the one before left off.
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { communities, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";
import { ServerProcess } from "../e2e/process.js";
import { CHROMIUM, Tab } from "./tab.js";

const MARKUP = "<img src=x onerror=alert(1)> it's $HOME";
const KEY = "an/operator+key=of-some-length-0123456789";
const refused = (status: number): unknown => expect.stringContaining(`responded with a status of ${status}`);

if (!CHROMIUM) console.warn("The dashboard's tests are skipped: there is no chromium on PATH.");

let server: ServerProcess;
let tab: Tab;
let folder: string;

function serve(settings: Record<string, string> = {}): void {
  beforeAll(async () => {
    const storage = await freshStorage("embedded");
    folder = storage.dataDir;
    server = await ServerProcess.start(storage, settings);
    tab = await Tab.open(server.client.url);
  });
  afterEach(() => expect(tab.faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await tab?.close();
    await server?.stop();
  });
}

/** Runs the page's first curl command in a shell, and gives its reply. */
async function runCommand(env: Record<string, string> = {}) {
  const command = (await tab.page.locator(".command pre").first().textContent()) ?? "";
  const options = { cwd: folder, env: { PATH: process.env.PATH, ...env } };
  return JSON.parse((await promisify(execFile)("sh", ["-c", command], options)).stdout);
}

async function train(fields: object): Promise<void> {
  await tab.sees("Train a model");
  await tab.page.getByText("More options").click();
  await tab.page.getByLabel("Other fields").fill(JSON.stringify({ seed: 0, ...fields }));
  await tab.press("Start training");
}

async function addDemo(name: string): Promise<void> {
  await tab.go("datasets");
  await tab.control(`Add ${name}`).click();
  await tab.page.getByLabel("What to predict").waitFor();
}

async function predict(): Promise<string[]> {
  await tab.press("Predict");
  const rows = tab.page.getByRole("table", { name: "Predictions" }).locator("tbody tr");
  await rows.first().waitFor();
  return rows.allInnerTexts();
}

async function tryModel(): Promise<void> {
  await tab.control("Try the model").click();
  await expect.poll(() => tab.page.getByLabel("Ids").inputValue()).not.toBe("");
}

const lossChart = () => tab.page.getByRole("img", { name: /^Loss against/ });
const lossPoints = async (): Promise<number> =>
  Number(/\d+/.exec((await lossChart().getAttribute("aria-label")) ?? ""));

describe.skipIf(!CHROMIUM)("the dashboard", () => {
  serve();
  const { nodes, edges } = communities(300);
  const files = { "my nodes; v2.csv": nodes.map((line) => line.replace(",x,", `,${MARKUP},`)), "edges.csv": edges };

  test("says what to do on each empty page, and may load nothing from elsewhere", async () => {
    const reply = await tab.page.goto(tab.url);
    expect(reply?.headers()["content-security-policy"]).toContain("default-src 'none'");
    const pages = { jobs: "No jobs yet", models: "No models yet", nowhere: "no such page", datasets: "demo-shop" };
    for (const [route, text] of Object.entries(pages)) {
      await tab.go(route);
      await tab.sees(text);
      await tab.look(`empty-${route}`);
    }
  });

  test("shows why an upload is refused, and takes the mended file", async () => {
    await tab.drop({ ...files, "edges.csv": [...edges, "n1,ghost"] });
    await tab.page.getByLabel("Name", { exact: true }).fill(MARKUP);
    await tab.press("Upload");
    expect(await tab.page.getByRole("alert").innerText()).toMatch(/edges\.csv line 902.*ghost/);
    expect(tab.faults.splice(0)).toEqual([refused(422)]);
    await tab.page.getByText("The same with curl").first().click();
    await tab.look("upload-refused");

    await tab.drop({ "edges.csv": edges });
    for (const [name, lines] of Object.entries(files)) await writeFile(path.join(folder, name), lines.join("\n"));
    expect(await runCommand()).toMatchObject({ name: MARKUP, counts: { nodes: 300, edges: 900 } });
    await tab.press("Upload");
    await tab.sees("300 nodes · 900 edges");
    await tab.sees(`${MARKUP} (100)`);
    await tab.look("dataset-uploaded");
  });

  test("trains, shows scores beside the baselines, and predicts what the API does", async () => {
    await train({ stop: { epochs: 30 } });
    await tryModel();
    await tab.sees("Without the graph");
    const counts = await tab.page.locator(".confusion tbody td").allInnerTexts();
    expect(counts.reduce((total, count) => total + Number(count), 0)).toBe(60);
    await tab.page.getByLabel("Ids").fill(`n0\nn1\n${MARKUP}`);
    const rows = await predict();
    const { predictions } = await runCommand();
    expect(predictions).toMatchObject([{ label: MARKUP }, { label: "y" }, { id: MARKUP }]);
    expect(await tab.page.locator(".answer b").allInnerTexts()).toEqual([MARKUP, "y"]);
    expect(rows[2]).toContain(predictions[2].error.detail);
    expect(await tab.page.locator("img").count()).toBe(0);
    await tab.look("model-nodes");
  });

  test("draws a preset's curves as they grow, with the time left, until it is cancelled", async () => {
    await addDemo("demo-citations");
    await tab.page.getByLabel("Preset").selectOption("graphbolt");
    await tab.look("dataset-demo");
    await train({
      model: { hidden: 32 },
      sampler: { batchSize: 64 },
      runtime: { threads: 1, cacheSize: 1000 },
      stop: { seconds: 120 },
    });
    await expect.poll(lossPoints).toBeGreaterThan(4);
    const drawing = () =>
      lossChart()
        .locator("canvas")
        .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    const [points, drawn] = [await lossPoints(), await drawing()];
    await expect.poll(lossPoints).toBeGreaterThan(points + 20);
    expect(await drawing()).not.toBe(drawn);
    for (const text of [/^about \d/, "Vertices for each layer", "Step time", "Cache misses"]) await tab.sees(text);
    // docs/dashboard.png is a copy of job-live-light.png, which wants curves of some length.
    if (process.env.SCREENSHOTS) await tab.sees(/^step [3-9]\d\d$/);
    await tab.look("job-live");
    await tab.press("Cancel");
    await tab.sees("cancelled");
  });

  test("shows why a job is refused, and why one failed", async () => {
    await tab.press("Train another");
    await train({ modle: {} });
    expect(await tab.page.getByRole("alert").innerText()).toMatch(/modle.*model/);
    expect(tab.faults.splice(0)).toEqual([refused(400)]);
    await tab.look("job-refused");
    await tab.page.getByLabel("Other fields").fill('{"seed": 0, "optimizer": {"kind": "sgd", "learningRate": 1e9}}');
    await tab.press("Start training");
    await tab.sees(/^failed$/);
    expect(await tab.page.getByRole("alert").innerText()).toContain("learningRate");
    await tab.look("job-failed");
  });

  test("overlays jobs", async () => {
    await tab.go("jobs");
    for (const place of [1, 2]) await tab.page.getByRole("checkbox").nth(place).press("Space");
    await tab.look("jobs");
    await tab.press("Compare");
    const legend = tab.page.getByRole("figure").filter({ hasText: "Loss: validation" }).getByRole("listitem");
    await expect.poll(() => legend.count()).toBe(2);
    await tab.look("compare");
  });

  test("predicts links", async () => {
    await addDemo("demo-shop");
    const goal = tab.page.getByLabel("What to predict");
    await goal.selectOption({ label: await goal.getByText("New links").first().innerText() });
    const architecture = tab.page.getByLabel("Architecture");
    await architecture.selectOption("gcn");
    expect(await architecture.locator("option").allInnerTexts()).not.toContain("se3-transformer");
    await train({ stop: { steps: 3 }, baselines: false });
    await tab.sees(/link prediction · gcn/);
    await tryModel();
    await predict();
    expect(await tab.page.locator(".answer").first().locator(".chip").count()).toBe(5);
    await tab.look("model-links");
    await tab.page.getByLabel("Ask for").selectOption("pairs");
    await expect.poll(async () => (await predict())[0]).toMatch(/ → \S+\s+-?\d/);
  });

  test("plots predicted against measured, and predicts for a file of molecules", async () => {
    await addDemo("demo-molecules");
    await train({ stop: { steps: 10 }, model: { layers: 1, degrees: 2, channels: 8, heads: 2 } });
    await tab.sees("Predicted against measured");
    expect(await tab.page.locator(".scatter circle").count()).toBe(100);
    await tab.look("job-succeeded");
    await tryModel();
    await tab.page.getByLabel("Ask for").selectOption("file");
    await tab.drop({ "water.xyz": ["3", "water", "O 0 0 0", "H 0.96 0 0", "H -0.24 0.93 0"] });
    await predict();
    expect(await tab.page.locator(".chip").allInnerTexts()).toEqual([expect.stringMatching(/ -?\d/)]);
    await tab.look("model-molecules");
  });

  test("takes a table of labels, and the name of its time column", async () => {
    await tab.go("datasets");
    await tab.drop({ "edges.csv": ["src,dst", "a,b"], "labels.csv": ["id,seen,churn", "a,1,no", "a,2,yes"] });
    await tab.page.getByText("More options").click();
    await tab.page.getByLabel("Time column of the labels").fill("seen");
    await tab.press("Upload");
    await tab.sees("2 with an edge by then");
  });

  test("lists what was made, and says what failed or is not there", async () => {
    for (const route of ["models", "datasets"]) {
      await tab.go(route);
      await tab.page.getByRole("table", { name: route }).getByText("demo-shop@1").waitFor();
      await tab.look(route);
    }
    const body = form({ name: "broken", nodes, edges: [...edges, "n1,ghost"] });
    const broken = await server.client.request("POST", "/v1/datasets?wait=0", { body });
    await tab.go(`datasets/${broken.body.id}`);
    expect(await tab.page.getByRole("alert").innerText()).toContain('"ghost" is not in');
    await tab.look("dataset-failed");
    await tab.go("jobs/job_absent");
    await tab.sees('There is no job "job_absent"');
    expect(tab.faults.splice(0)).toEqual([refused(404)]);
    await tab.look("job-absent");
  });
});

describe.skipIf(!CHROMIUM)("the dashboard of a server with keys", () => {
  serve({ NODEWISE_ADMIN_KEY: KEY });

  test("asks for a key, follows a job with it, and never shows it", async () => {
    await tab.go("datasets");
    await tab.page.getByLabel("Key").fill("wrong");
    await tab.press("Continue");
    await tab.sees("The key is not valid");
    await tab.look("key");
    await tab.page.getByLabel("Key").fill(KEY);
    await tab.press("Continue");
    await tab.sees("Or try a demo");
    for (const fault of tab.faults.splice(0)) expect(fault).toEqual(refused(401));

    await tab.page.reload();
    await addDemo("demo-citations");
    expect(await tab.page.content()).not.toContain(KEY);
    expect(await tab.page.evaluate(() => localStorage.length)).toBe(0);
    await tab.page.getByLabel("Most epochs").fill("2");
    const job = await runCommand({ NODEWISE_KEY: KEY });
    await tab.go(`jobs/${job.id}`);
    // Two lines of two epochs. A slow job also sends steps, which give the training line more points.
    await expect.poll(lossPoints).toBeGreaterThanOrEqual(4);
    await tab.press("Forget key");
    await tab.sees("This server needs a key");
    expect(await tab.page.evaluate(() => sessionStorage.length)).toBe(0);
  });
});
