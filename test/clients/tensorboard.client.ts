import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { deliveryOf } from "../integrations/receiver.js";
import { type Curves, curvesOf, readWith, serveGraph, TRAINING } from "./curves.js";

it("gives TensorBoard's reader every figure of a job, on disk and as a download", async () => {
  const { client, dataDir } = await serveGraph();
  const job = await client.run(TRAINING);
  await deliveryOf(client, job.id, "tensorboard");
  const logdir = path.join(dataDir, "tensorboard");
  const { bytes } = await client.request("GET", `/v1/jobs/${job.id}/tensorboard`);
  fs.mkdirSync(path.join(logdir, "download"));
  fs.writeFileSync(path.join(logdir, "download", "events.out.tfevents"), bytes);

  const runs = await readWith<Record<string, Curves>>("tensorboard_scalars.py", logdir);
  const curves = await curvesOf(client, job, Math.fround);
  expect(curves.val_acc).toHaveLength(150);
  expect(runs[`default/${job.id}`]).toMatchObject(curves);
  expect(runs.download).toEqual(runs[`default/${job.id}`]);
});
