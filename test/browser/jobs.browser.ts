import { readFile } from "node:fs/promises";
import { beforeAll, expect, test } from "vitest";
import type { Job } from "../../src/spec/job-reply.js";
import { communities, form } from "../api/client.js";
import { onEachDatabase, refused } from "./visit.js";

const dataset = "job-pages";
const { nodes, edges } = communities(300);
const twoClasses = nodes.map((line) => line.replace(",z,", ",y,"));
const QUICK = { dataset, seed: 0, baselines: false, runtime: { threads: 1 }, stop: { epochs: 5 } };
const STEP_AN_EPOCH = { ...QUICK, sampler: { kind: "full" }, logEvery: 1 };

onEachDatabase("the pages of jobs", (visit) => {
  let first: Job;
  let longerId: string;
  const read = (id: string): Promise<Job> => visit.client.ok("GET", `/v1/jobs/${id}`);
  const lossChart = () => visit.tab.page.getByRole("img", { name: /^Loss against/ });
  const lossPoints = async (): Promise<number> =>
    Number(/\d+/.exec((await lossChart().getAttribute("aria-label")) ?? ""));
  const fact = (name: string): Promise<string> =>
    visit.tab.page.locator(".facts div").filter({ hasText: name }).locator("dd").innerText();
  const rowsOf = (name: string) => visit.tab.page.getByRole("table", { name, exact: true }).locator("tbody tr");
  const cellsOf = async (name: string): Promise<string[][]> => {
    await rowsOf(name).first().waitFor();
    return Promise.all((await rowsOf(name).all()).map((row) => row.locator("td").allInnerTexts()));
  };
  async function show(request: object): Promise<Job> {
    const job = await visit.client.run(request);
    await visit.tab.go(`jobs/${job.id}`);
    return job;
  }

  beforeAll(async () => {
    await visit.client.ok("POST", "/v1/datasets", { body: form({ name: dataset, nodes: twoClasses, edges }) });
  });

  test("shows a classifier's curves, threshold and importance", async () => {
    const { tab } = visit;
    first = await show({ ...STEP_AN_EPOCH, importance: true, task: { threshold: 0.25 } });
    await tab.sees(`Predicts label from ${dataset}@1`);
    const { curves, importance = [] } = first.result ?? {};
    const dots = (name: RegExp) => tab.page.getByRole("img", { name }).locator("circle").count();
    expect(await dots(/^Precision against recall/)).toBe(curves?.precisionRecall.length);
    expect(await dots(/against stated probability/)).toBe(curves?.reliability.length);
    expect(await fact("Threshold")).toBe("0.250");
    const inputs = (await cellsOf("Importance")).map(([input]) => input);
    expect(inputs).toHaveLength(importance.length);
    expect(inputs).toEqual(expect.arrayContaining(["a", "b", "c"]));
    // Two lines of five epochs.
    await expect.poll(lossPoints).toBe(10);
    await tab.look("job-succeeded");
  });

  test("trains a finished job longer, and draws its curves from the start", async () => {
    const { tab } = visit;
    await tab.press("Train longer");
    const epochs = tab.page.getByLabel("Most epochs");
    expect(await epochs.inputValue()).toBe("10");
    await epochs.fill("4");
    await tab.press("Start the longer job");
    expect(await tab.page.getByRole("alert").innerText()).toContain("has run 5 epochs");
    expect(tab.faults.splice(0)).toEqual([refused(422)]);
    await tab.look("job-longer");
    await epochs.fill("12");
    await tab.press("Start the longer job");
    await tab.sees("Its curves include the earlier steps");
    await tab.sees(/^succeeded$/);
    await expect.poll(lossPoints).toBe(24);
    longerId = tab.page.url().split("/").at(-1) ?? "";
  });

  test("names each job's dataset and target, and compares settings and curves", async () => {
    const { tab } = visit;
    await tab.go("jobs");
    for (const id of [first.id, longerId]) {
      const row = rowsOf("Jobs").filter({ has: tab.page.locator(`a[href$="${id}"]`) });
      expect(await row.innerText()).toContain(`Predicts label from ${dataset}@1`);
      await row.getByRole("checkbox").press("Space");
    }
    await tab.look("jobs");
    await tab.control("Compare").click();
    expect(await cellsOf("Settings that differ")).toEqual([["stop.epochs", "5", "12"]]);
    const legend = tab.page.getByRole("figure").filter({ hasText: "Loss: validation" }).getByRole("listitem");
    await expect.poll(() => legend.count()).toBe(2);
    await tab.look("compare");
  });

  test("deletes a job, which leaves its comparison and its longer job readable", async () => {
    const { tab, client } = visit;
    await tab.go(`jobs/${first.id}`);
    await tab.press("Delete");
    await tab.press("Delete this job for good");
    await tab.control("Compare").waitFor();
    expect((await client.request("GET", `/v1/jobs/${first.id}`)).status).toBe(404);
    await tab.go(`jobs/${first.id},${longerId}`);
    await tab.sees("is left out");
    expect(await rowsOf("Jobs").count()).toBe(1);
    await tab.go(`jobs/${longerId}`);
    await tab.sees("The start of its curves is missing");
    await expect.poll(lossPoints).toBe(14);
    for (const fault of tab.faults.splice(0)) expect(fault).toEqual(refused(404));
  });

  test("shows an inference job's drift, and downloads its output", async () => {
    const { tab } = visit;
    await show({ type: "inference", model: first.result?.model });
    await tab.sees(`Predicts label from ${dataset}@1`);
    expect((await cellsOf("Drift")).map(([input]) => input).sort()).toEqual(["a", "b", "c"]);
    const saved = async (label: string): Promise<string> => {
      const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.press(label)]);
      return readFile(await download.path(), "latin1");
    };
    expect((await saved("Download CSV")).trim().split("\n")).toHaveLength(1 + 300);
    expect((await saved("Download Parquet")).slice(0, 4)).toBe("PAR1");
    await tab.look("job-inference");
  });

  test("draws curves as they grow, resumes after a cancel, and counts no time at rest", async () => {
    const { tab, client } = visit;
    const request = { ...QUICK, preset: "graphbolt", model: { hidden: 32 }, sampler: { batchSize: 64 } };
    const json = { ...request, runtime: { threads: 1, cacheSize: 100 }, stop: { seconds: 120, patience: null } };
    const { id } = await client.ok<Job>("POST", "/v1/jobs", { json });
    await tab.go(`jobs/${id}`);
    await expect.poll(lossPoints).toBeGreaterThan(4);
    const drawing = () =>
      lossChart()
        .locator("canvas")
        .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    const drawn = await drawing();
    await expect.poll(drawing).not.toBe(drawn);
    for (const text of [/^about \d/, "Vertices for each layer", "Step time", "Cache misses"]) await tab.sees(text);
    await tab.press("Cancel");
    await tab.sees(/^cancelled$/);
    const cancelled = await read(id);
    await tab.look("job-cancelled");
    const resumedAt = Date.now();
    await tab.press("Resume");
    await tab.sees(/^running$/);
    const shownStep = async (): Promise<number> =>
      Number((await tab.page.locator(".chart small").first().innerText()).replace(/\D/g, ""));
    await expect.poll(shownStep).toBeGreaterThan(cancelled.checkpoint?.step ?? Infinity);
    await tab.press("Cancel");
    await tab.sees(/^cancelled$/);

    const { runSeconds, endedAt } = await read(id);
    expect(runSeconds).toBeGreaterThan(cancelled.runSeconds);
    expect(runSeconds - cancelled.runSeconds).toBeLessThan((Date.parse(endedAt ?? "") - resumedAt) / 1000);
    expect(Math.abs(Number.parseFloat(await fact("Took")) - runSeconds)).toBeLessThanOrEqual(0.5);
  });

  test("shows why a job failed, and offers to resume it", async () => {
    const { tab } = visit;
    await show({ ...QUICK, stop: { epochs: 50 }, optimizer: { kind: "sgd", learningRate: 1e9 } });
    await tab.sees(/^failed$/);
    expect(await tab.page.getByRole("alert").innerText()).toContain("learningRate");
    expect(await tab.control("Resume").count()).toBe(1);
    await tab.look("job-failed");
  });

  test("shows a comparison with a stored model", async () => {
    await show({ ...QUICK, compare: first.result?.model });
    // The test part has 60 nodes, and a comparison takes 100.
    expect(await fact("Verdict")).toBe("Too few examples");
  });

  test("shows a search's trials, and a regression's points and intervals", async () => {
    const { tab } = visit;
    await show({ ...QUICK, task: { target: "a" }, search: { trials: 2 }, ensemble: 1 });
    await tab.sees("in the model");
    expect(await rowsOf("Trials").count()).toBe(2);
    expect(await tab.page.locator(".scatter circle").count()).toBe(60);
    await tab.sees("Mean width");
    expect(await tab.control("Train longer").count()).toBe(0);
    await tab.look("job-search");
  });
});
