// The built server on simulated GPUs.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Job } from "../../src/spec/job-reply.js";
import type { Prediction } from "../../src/spec/prediction.js";
import type { System } from "../../src/spec/system-reply.js";
import { type Client, communities, expectProblem, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";
import { faultyCublas } from "../native/faulty-cublas.js";
import { simulatedGpu } from "../native/simulated-gpu.js";
import { ServerProcess } from "./process.js";

const simulation = simulatedGpu();
const GPU_BYTES = 64 * 2 ** 20;
const SMALL = { dataset: "small", model: { hidden: 8 }, stop: { epochs: 2 } };

function serve(settings: () => Promise<Record<string, string>>, use: (client: Client) => void): void {
  let close: () => Promise<void>;
  beforeAll(async () => {
    const storage = await freshStorage("embedded");
    const server = await ServerProcess.start(storage, { ...simulation, ...(await settings()) });
    close = () => server.stop().then(() => storage.dispose());
    await server.client.ok("POST", "/v1/datasets", { body: form({ name: "small", ...communities(150) }) });
    use(server.client);
  });
  afterAll(() => close());
}

describe.skipIf(!simulation)("a server with two GPUs", () => {
  let client: Client;
  serve(
    async () => ({ SIMULATED_GPU_COUNT: "2", SIMULATED_GPU_BYTES: String(GPU_BYTES) }),
    (own) => {
      client = own;
    },
  );

  const startEndless = (runtime: object = {}): Promise<Job> =>
    client.ok("POST", "/v1/jobs", {
      json: { ...SMALL, stop: { seconds: 100, patience: null }, runtime: { threads: 1, ...runtime } },
    });
  const whereIs = async ({ id }: Job): Promise<string | undefined> =>
    (await client.until(id, ({ status }) => status === "running")).message;
  const statusOf = async ({ id }: Job): Promise<string> => (await client.ok<Job>("GET", `/v1/jobs/${id}`)).status;
  async function cancel({ id }: Job): Promise<void> {
    await client.ok("POST", `/v1/jobs/${id}/cancel`);
    await client.ok("GET", `/v1/jobs/${id}?wait=100`);
  }

  it("lists them, and refuses a third", async () => {
    const { backends, gpus } = await client.ok<System>("GET", "/v1/system");
    expect(backends.map(({ name }) => name)).toEqual(["cuda", "tensorflow", "cpu", "js"]);
    expect(backends[0]).toEqual({ name: "cuda", available: true });
    expect(gpus).toEqual(
      [0, 1].map((number) => ({ number, name: "Simulated GPU", memoryBytes: GPU_BYTES, available: true })),
    );
    const reply = await client.request("POST", "/v1/jobs", { json: { ...SMALL, runtime: { device: 2 } } });
    expectProblem(reply, 422, "device-unavailable", "GPU 2", "0 or 1");
  });

  it("runs a job on each, and lets a cpu job pass the third", async () => {
    const jobs = [await startEndless({ device: 1 }), await startEndless(), await startEndless()];
    expect(await whereIs(jobs[0])).toContain("GPU 1");
    expect(await whereIs(jobs[1])).toContain("GPU 0");
    const passing = await client.run({ ...SMALL, runtime: { backend: "cpu", placement: "host" } });
    expect(passing).toMatchObject({ status: "succeeded", result: { backend: "cpu" } });
    expect(passing.warnings).toContainEqual(expect.stringContaining("runtime.placement has no effect"));
    for (const { id } of jobs.slice(0, 2)) await client.until(id, ({ type }) => type === "step");
    expect(await Promise.all(jobs.map(statusOf))).toEqual(["running", "running", "queued"]);
    await cancel(jobs[0]);
    expect(await whereIs(jobs[2])).toContain("GPU 1");
    await Promise.all(jobs.slice(1).map(cancel));
  });

  it("fails only the job that runs out of memory, and serves the other's model on cpu and js", async () => {
    const [large, job] = await Promise.all([
      client.run({ ...SMALL, model: { layers: 3, hidden: 2048 } }),
      client.run({ ...SMALL, name: "on-gpu", runtime: { placement: "pinned" } }),
    ]);
    expect(large).toMatchObject({ status: "failed", error: { code: "out-of-device-memory" } });
    expect(job.result).toMatchObject({ backend: "cuda", device: "Simulated GPU", placement: "pinned" });

    const nodes = ["n0", "n7"];
    const [{ predictions }, inference] = await Promise.all([
      client.ok<{ predictions: Prediction[] }>("POST", "/v1/models/on-gpu/predict", { json: { nodes } }),
      client.run({ type: "inference", model: "on-gpu", nodes, runtime: { backend: "js" } }),
    ]);
    expect(inference.result).toMatchObject({ backend: "js", rows: 2 });
    const { text } = await client.request("GET", `/v1/jobs/${inference.id}/output?format=jsonl`);
    const rows = text
      .trim()
      .split("\n")
      .map((line): Prediction => JSON.parse(line));
    for (const i of [0, 1])
      for (const label of "xyz")
        expect(rows[i].probabilities?.[label]).toBeCloseTo(predictions[i].probabilities?.[label] ?? Number.NaN, 4);
  });
});

describe.skipIf(!simulation)("a server whose GPU computes wrong products", () => {
  let client: Client;
  serve(
    async () => ({ NODEWISE_CUBLAS: await faultyCublas() }),
    (own) => {
      client = own;
    },
  );

  it("names the kernel, refuses cuda, and trains on the CPU with a warning", async () => {
    const reason = expect.stringContaining("failed the self-test of linearSum: value");
    const { backends, gpus } = await client.ok<System>("GET", "/v1/system");
    expect(backends[0]).toEqual({ name: "cuda", available: false, reason });
    expect(gpus).toMatchObject([{ number: 0, available: false, reason }]);
    const reply = await client.request("POST", "/v1/jobs", { json: { ...SMALL, runtime: { backend: "cuda" } } });
    expectProblem(reply, 422, "backend-unavailable", "linearSum");
    const job = await client.run(SMALL);
    expect(job).toMatchObject({ status: "succeeded", result: { backend: "cpu" } });
    expect(job.warnings).toContainEqual(reason);
  });
});
