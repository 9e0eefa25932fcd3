import { expect, it } from "vitest";
import type { Choices } from "../../src/spec/choices-reply.js";
import { PresetName } from "../../src/spec/job-request.js";
import type { Kinds } from "../../src/spec/kinds-reply.js";
import { communities, expectProblem, form } from "./client.js";
import { serveForTests } from "./serving.js";

const served = serveForTests();
const choices = (dataset: string, job: object = {}): Promise<Choices> =>
  served.client.ok("GET", `/v1/datasets/${dataset}/choices?job=${encodeURIComponent(JSON.stringify(job))}`);

it("lists the presets and models that a dry run accepts, and never takes an id for the target", async () => {
  const { client } = served;
  const { nodes, edges } = communities(30);
  const weighed = edges.map((line, i) => `${line},${i === 0 ? "cost" : (i % 7) / 2}`);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "g", nodes, edges: weighed }) });
  const { models } = await client.ok<Kinds>("GET", "/v1/kinds");
  async function accepted(names: string[], job: (name: string) => object): Promise<string[]> {
    const replies = names.map((name) =>
      client.request("POST", "/v1/jobs?dryRun=true", { json: { dataset: "g", ...job(name) } }),
    );
    const statuses = (await Promise.all(replies)).map(({ status }) => status);
    return names.filter((_, i) => statuses[i] === 200);
  }
  for (const task of [{}, { target: "cost" }, { kind: "link-prediction" }]) {
    expect(await choices("g", { task })).toMatchObject({
      presets: await accepted([...PresetName.enum], (preset) => ({ task, preset })),
      models: await accepted(
        models.map(({ name }) => name),
        (kind) => ({ task, model: { kind } }),
      ),
    });
  }
  expect(await choices("g")).toMatchObject({ task: { target: "label" }, presets: ["labor", "graphbolt", "gas"] });
  expect((await choices("g", { task: { target: "cost" } })).presets).toEqual([]);
  expect(await choices("g", { modle: {} })).toMatchObject({ refusal: { code: "unknown-field" }, models: [] });
  expectProblem(await client.request("GET", "/v1/datasets/g/choices?job=labor"), 400, "invalid-field", '"labor"');

  const captions = nodes.map((line, i) => line.replace(/,[xyz],/, `,name-${i},`));
  await client.ok("POST", "/v1/datasets", { body: form({ name: "captions", nodes: captions, edges }) });
  const refusal = await client.request("POST", "/v1/jobs", { json: { dataset: "captions" } });
  expectProblem(refusal, 422, "no-target", '"label"', "as an id has");
  expect((await choices("captions", { task: { target: "label" } })).task?.target).toBe("label");
});
