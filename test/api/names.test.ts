// What a dataset or a model is called when its request gives no name.
import { beforeAll, describe, expect, it } from "vitest";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import type { DryRun, Job } from "../../src/spec/job-reply.js";
import type { Model } from "../../src/spec/model-reply.js";
import { describeOnEachDatabase } from "../db/databases.js";
import { read } from "../releases/frozen.js";
import { form } from "./client.js";
import { serveForTests } from "./serving.js";

const range = (count: number): number[] => Array.from({ length: count }, (_, v) => v);
const ring = (count: number, prefix = "n"): string[] => [
  "src,dst",
  ...range(count).map((v) => `${prefix}${v},${prefix}${v + 1}`),
];

const referenceOf = ({ name, version }: Dataset | Model): string => `${name}@${version}`;

describeOnEachDatabase("Default names", (kind) => {
  const served = serveForTests(kind);
  const upload = (parts: Parameters<typeof form>[0], query = ""): Promise<Dataset> =>
    served.client.ok("POST", `/v1/datasets${query}`, { body: form(parts) });

  describe("An upload", () => {
    it("is a new version only of the dataset that it continues", async () => {
      const first = await upload({ edges: ring(20) });
      const other = await upload({ edges: ring(20, "m") });
      const grown = await upload({ edges: ring(30) });
      const otherGrown = await upload({ edges: ring(21, "m") });
      expect([first, other, grown, otherGrown].map(referenceOf)).toEqual([
        "edges@1",
        "edges-2@1",
        "edges@2",
        "edges-2@2",
      ]);
      expect(other.warnings).toContainEqual(expect.stringContaining('called "edges-2"'));
      expect(grown.warnings).toEqual(first.warnings);
      expect(await served.client.ok("GET", "/v1/datasets/edges")).toMatchObject({ id: grown.id });

      expect((await served.client.request("POST", "/v1/datasets", { body: form({ edges: [""] }) })).status).toBe(422);
      expect(referenceOf(await upload({ name: "edges", edges: ring(5, "k") }))).toBe("edges@3");
    });

    it("keeps apart from another that is queued at the same time", async () => {
      const send = (prefix: string): Promise<Dataset> =>
        upload({ nodes: ["id,x", `${prefix}0,1`, `${prefix}1,2`], edges: ring(1, prefix) }, "?wait=0");
      const queued = await Promise.all(["p", "q"].map(send));
      const ready = await Promise.all(
        queued.map(({ id }) => served.client.ok<Dataset>("GET", `/v1/datasets/${id}?wait=60`)),
      );
      expect(ready.map(referenceOf).sort()).toEqual(["nodes-2@1", "nodes@1"]);
    });
  });

  describe("A job's model", () => {
    const nodes = ["id,label,size,cost.net,x", ...range(60).map((v) => `n${v},c${v % 2},s${v % 3},${v}.5,${v % 7}`)];
    const queue = (json: object): Promise<Job> => served.client.ok("POST", "/v1/jobs", { json });
    const nameOf = ({ spec }: Job | DryRun): string | false => spec.type === "train" && spec.name;

    async function modelOf({ id }: Job): Promise<string> {
      const { result } = await served.client.ok<Job>("GET", `/v1/jobs/${id}?wait=100`);
      return referenceOf(await served.client.ok<Model>("GET", `/v1/models/${result?.model}`));
    }

    beforeAll(async () => {
      for (const name of ["one", "racing", "resting"]) await upload({ name, nodes, edges: ring(59) });
    });

    it("is a new version only of a model that answers the same question", async () => {
      const train = async (fields: object): Promise<string> => modelOf(await queue({ dataset: "one", ...fields }));
      expect(await train({})).toBe("one@1");
      expect(await train({ task: { target: "size" }, tags: { note: "\0" } })).toBe("one-size@1");
      expect(await train({ task: { target: ["label"], metric: "loss" }, model: { kind: "gcn" } })).toBe("one@2");
      expect(await train({ task: { target: "size" } })).toBe("one-size@2");
      expect(await train({ name: "one-links" })).toBe("one-links@1");

      const dry = (fields: object): Promise<DryRun> =>
        served.client.ok("POST", "/v1/jobs?dryRun=true", { json: { dataset: "one", ...fields } });
      expect(nameOf(await dry({ task: { kind: "link-prediction" } }))).toBe("one-2-links");
      expect(await dry({ task: { target: "cost.net" } })).toMatchObject({
        spec: { name: "one-cost-net" },
        warnings: expect.arrayContaining([expect.stringContaining('"one" answers another question')]),
      });

      expect(await train({ name: "one", task: { target: "size" } })).toBe("one@3");
      expect(nameOf(await dry({ from: "one@1" }))).toBe("one-label");
      expect(nameOf(await dry({ from: "one@3" }))).toBe("one");
    });

    it("keeps apart from that of a job which is queued at the same time", async () => {
      const jobs = await Promise.all(["label", "size"].map((target) => queue({ dataset: "racing", task: { target } })));
      expect([
        ["racing@1", "racing-size@1"],
        ["racing-label@1", "racing@1"],
      ]).toContainEqual(await Promise.all(jobs.map(modelOf)));
    });

    it("does not take back a name that went to another question while the job was cancelled", async () => {
      const { id } = await queue({ dataset: "resting", tags: { pauseAt: "2" } });
      await served.client.until(id, ({ step }) => step === 2);
      await served.client.ok("POST", `/v1/jobs/${id}/cancel?wait=60`);
      expect(await modelOf(await queue({ dataset: "resting", task: { target: "size" } }))).toBe("resting@1");
      expect(await modelOf(await served.client.ok("POST", `/v1/jobs/${id}/resume`))).toBe("resting-label@1");
    });
  });

  it("imports a model under the name it was trained with, unless that answers another question", async () => {
    async function imported(file: string, fields = {}): Promise<string> {
      const body = form(fields);
      body.append("file", new Blob([read("0.1.0", "demos", `${file}.safetensors`)]), "model.safetensors");
      return referenceOf(await served.client.ok<Model>("POST", "/v1/models", { body }));
    }
    expect(await imported("kind-gin")).toBe("kind-gin@1");
    expect(await imported("bond-gcn", { name: "kind-gin" })).toBe("kind-gin@2");
    expect(await imported("kind-gin")).toBe("kind-gin-kind@1");
  });
});
