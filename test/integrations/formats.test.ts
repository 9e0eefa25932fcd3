import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { StartOver } from "../../src/integrations/integration.js";
import { batches, tagsOf } from "../../src/integrations/mlflow-batches.js";
import { tensorboardIntegration } from "../../src/integrations/tensorboard.js";
import { checkWebhook } from "../../src/jobs/deliveries/webhook-check.js";
import type { Notice } from "../../src/spec/delivery.js";
import type { JobEvent } from "../../src/spec/job-reply.js";
import type { JobSpec } from "../../src/spec/job-spec.js";
import { FOREVER } from "../db/rows.js";

const place = { webhookHosts: ["Hooks.example.com", "ci.example.com:443", "*.example.org", "[::1]:8443"] };

it.each([
  "https://hooks.example.com/a?b",
  "http://HOOKS.example.com:81",
  "https://ci.example.com",
  "https://a.b.example.org",
  "http://[0:0::1]:8443/",
])("allows a webhook to %s", (url) => expect(() => checkWebhook(place, url)).not.toThrow());

it.each([
  ["http://ci.example.com", "NODEWISE_WEBHOOK_HOSTS"],
  ["https://hooks.example.com.example.net", "NODEWISE_WEBHOOK_HOSTS"],
  ["https://example.org", "NODEWISE_WEBHOOK_HOSTS"],
  ["https://not-example.org", "NODEWISE_WEBHOOK_HOSTS"],
  ["https://hooks.example.com@example.net", "no user name"],
  ["ftp://hooks.example.com", "must be a URL"],
  ["", "must be a URL"],
])("refuses a webhook to %j", (url, words) => expect(() => checkWebhook(place, url)).toThrow(words));

it("gives every tag a key of its own that MLflow accepts", () => {
  const key = fc.string({ unit: fc.constantFrom(..."a./ é😀𝒜\n", "mlflow.", "x".repeat(119)), maxLength: 6 });
  const property = fc.property(fc.dictionary(key, fc.string()), (tags) => {
    const keys = tagsOf(tags).map((pair) => pair.key);
    expect(new Set(keys).size).toBe(Object.keys(tags).length);
    for (const each of keys) {
      expect(each).toMatch(/^(?!\.|\/|mlflow\.)[\p{L}\p{N}_.\- /]{1,250}(?<!\/)$/u);
      expect(path.posix.normalize(each)).toBe(each);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("cuts batches at MLflow's limits", () => {
  const sizes = (kind: "metrics" | "params" | "tags", count: number): number[] =>
    [...batches(kind, Array(count).fill({}))].map((body) => Object.values(body)[0].length);
  expect([sizes("metrics", 2001), sizes("params", 101), sizes("tags", 100)]).toEqual([
    [1000, 1000, 1],
    [100, 1],
    [100],
  ]);
});

it("writes an event file once however often a turn is repeated, and notices when it is gone", async () => {
  const logdir = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-"));
  const outlet = tensorboardIntegration(logdir);
  const notice = { job: { id: "job_1", project: "p" } } as Notice;
  const event = (step: number): JobEvent => ({
    seq: step,
    time: "2025-03-01T09:31:01.000Z",
    type: "step",
    step,
    metrics: { a: 1 },
  });
  const send = (bookmark: { bytes: number } | null, ...steps: number[]) =>
    outlet.send(
      { id: "", notice, bookmark, job: { spec: {} as JobSpec, result: null, startedAt: "" }, events: steps.map(event) },
      FOREVER,
    );
  const read = (): Buffer => fs.readFileSync(path.join(logdir, "p/job_1/events.out.tfevents.job_1"));
  const first = await send(null, 1);
  await send(first, 2);
  await send(first, 2, 3);
  const inTurns = read();
  await outlet.forget?.(notice);
  await expect(send(first, 2)).rejects.toThrow(StartOver);
  await send(null, 1, 2, 3);
  expect(read()).toEqual(inTurns);
  fs.rmSync(logdir, { recursive: true });
});
