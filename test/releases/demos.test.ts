// Models of every task and architecture, which a release trained on the demo data, answer as they did then.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { verify } from "../../src/jobs/upkeep/backup/verify.js";
import type { Prediction, PredictRequest } from "../../src/spec/prediction.js";
import { type Client, form } from "../api/client.js";
import { nearly, RELEASES, read, unpack } from "./frozen.js";
import { serve } from "./stores.js";

interface FrozenModel {
  name: string;
  dataset: string;
  file: string;
  job: string;
  task: string;
  classes: string[];
  metrics: object;
  answers: { request: PredictRequest; predictions: Prediction[] }[];
}

interface Frozen {
  adminKey: string;
  datasets: { id: string; name: string; kind: string; counts: object }[];
  models: FrozenModel[];
}

describe.each(RELEASES)("The demos of release %s", (release) => {
  const { adminKey, datasets, models }: Frozen = JSON.parse(read(release, "demos", "expected.json").toString());
  let data: ReturnType<typeof unpack>;
  let client: Client;
  let close: (() => Promise<void>) | undefined;

  beforeAll(async () => {
    data = unpack(`${release}/demos`, "data");
    ({ client, close } = await serve({ dataDir: data.folder }, adminKey));
  });

  afterAll(async () => {
    await close?.();
    data.dispose();
  });

  async function expectAnswers(reference: string, { classes, metrics, answers }: FrozenModel): Promise<void> {
    expect(await client.ok("GET", `/v1/models/${reference}`)).toMatchObject({ classes, metrics });
    for (const { request, predictions } of answers) {
      const reply = await client.ok("POST", `/v1/models/${reference}/predict`, { json: request });
      expect(reply, JSON.stringify(request)).toMatchObject({ predictions: nearly(predictions) });
    }
  }

  it.each(datasets)("have the dataset $name, with its report", async (dataset) => {
    expect(await client.ok("GET", `/v1/datasets/${dataset.name}`)).toMatchObject({ ...dataset, status: "ready" });
    await client.ok("GET", `/v1/datasets/${dataset.name}/report`);
  });

  describe.each(models)("$name, for $task", (model) => {
    it("has its job, and answers the same from the data directory", async () => {
      const job = await client.ok("GET", `/v1/jobs/${model.job}`);
      expect(job).toMatchObject({ status: "succeeded", spec: { name: model.name, task: { kind: model.task } } });
      await expectAnswers(model.name, model);
    });

    it("answers the same from its file", async () => {
      const body = form({ name: `imported-${model.name}`, dataset: model.dataset });
      body.append("file", new Blob([read(release, "demos", model.file)]), model.file);
      const { id } = await client.ok<{ id: string }>("POST", "/v1/models", { body });
      await expectAnswers(id, model);
    });
  });

  it("are undamaged afterwards", async () => {
    await close?.();
    close = undefined;
    expect((await verify({ dataDir: data.folder })).damage).toEqual([]);
  });
});
