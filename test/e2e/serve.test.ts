import { afterAll, beforeAll, expect, it } from "vitest";
import type { Job } from "../../src/spec/job-reply.js";
import type { Prediction } from "../../src/spec/prediction.js";
import { communities, form } from "../api/client.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "../db/databases.js";
import { countFromOne, statusesIn } from "../db/rows.js";
import { ServerProcess } from "./process.js";

const SMALL_RUN = { dataset: "g", seed: 1, model: { hidden: 8 }, sampler: { fanouts: [2, 2], batchSize: 64 } };

describeOnEachDatabase("the built server", (kind) => {
  let storage: Storage;
  let server: ServerProcess;

  beforeAll(async () => {
    storage = await freshStorage(kind);
    server = await ServerProcess.start(storage);
    const body = form({ name: "g", ...communities(300), options: { undirected: true } });
    await server.client.ok("POST", "/v1/datasets", { body });
  });
  afterAll(async () => {
    await server.stop();
    await storage.dispose();
  });

  async function predict(model: string, nodes: string[]): Promise<Prediction[]> {
    const route = `/v1/models/${model}/predict`;
    return (await server.client.ok<{ predictions: Prediction[] }>("POST", route, { json: { nodes } })).predictions;
  }

  it("trains with no settings, and predicts the same in bulk and after kill -9", async () => {
    const job = await server.client.run({ dataset: "g", seed: 0 });
    expect(job.error).toBeNull();
    expect(job.result?.metrics?.test?.acc).toBeGreaterThan(0.9);
    expect((await server.client.request("GET", `/v1/jobs/${job.id}/split`)).text).toContain("n3,val");
    const nodes = ["n4", "n0", "nope"];
    const before = await predict("g", nodes);
    expect(before).toMatchObject([
      { id: "n4", label: "y" },
      { id: "n0", label: "x" },
      { id: "nope", error: {} },
    ]);

    await server.stop("SIGKILL");
    server = await ServerProcess.start(storage);
    expect(await predict("g@1", nodes)).toEqual(before);

    const inference = await server.client.run({ type: "inference", model: "g" });
    const { text } = await server.client.request("GET", `/v1/jobs/${inference.id}/output?format=jsonl`);
    const rows: Prediction[] = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(rows).toHaveLength(300);
    const npy = await server.client.request("GET", `/v1/jobs/${inference.id}/output?format=npy`);
    expect(npy.text).toContain("'shape': (300, ");
    expect(rows.find(({ id }) => id === "n4")?.probabilities?.y).toBeCloseTo(before[0].probabilities?.y ?? -1, 5);
  });

  it("hands a job back on SIGTERM, and goes on with it after a restart", async () => {
    const json = { ...SMALL_RUN, name: "resumed", logEvery: 1, stop: { steps: 1e8, patience: null } };
    const { id } = await server.client.ok<Job>("POST", "/v1/jobs", { json });
    const interrupted = server.client.stream(id);
    await server.client.until(id, ({ type }) => type === "epoch");
    expect(await server.stop()).toBe(0);
    expect((await interrupted).code).toBe(1001);

    server = await ServerProcess.start(storage);
    const { checkpoint } = await server.client.ok<Job>("GET", `/v1/jobs/${id}`);
    expect(checkpoint?.step).toBeGreaterThan(0);
    await server.client.until(id, ({ step = 0 }) => step > (checkpoint?.step ?? 0) + 10);
    await server.client.ok("POST", `/v1/jobs/${id}/cancel`);
    const { events } = await server.client.stream(id);
    expect(statusesIn(events)).toEqual(["queued", "running", "queued", "running", "cancelled"]);
    const steps = events.filter(({ type }) => type === "step").map(({ step }) => step);
    expect(steps).toEqual(countFromOne(steps.length));
  });

  it("fails a job that diverges, naming the step", async () => {
    const job = await server.client.run({ ...SMALL_RUN, optimizer: { learningRate: 1e6 } });
    expect(job).toMatchObject({
      status: "failed",
      error: { code: "diverged", detail: expect.stringMatching(/step \d/) },
    });
  });
});
