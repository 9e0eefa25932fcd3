import fs from "node:fs";
import { expect, it } from "vitest";
import { check } from "../../src/api/validation.js";
import { TrainRequest } from "../../src/spec/job-request.js";
import { specOf } from "../planning/defaults/specs.js";

const FOLDER = new URL("../../examples/", import.meta.url);

const example = (file: string): TrainRequest =>
  check(TrainRequest, JSON.parse(fs.readFileSync(new URL(file, FOLDER), "utf8")));

it.each(["gcn", "gat", "appnp", "gcnii"])("has a valid %s job for Cora, whose settings all reach the spec", (kind) => {
  const { dataset, ...settings } = example(`gas-cora-${kind}.json`);
  expect(dataset).toBe("cora");
  expect(settings).toMatchObject({
    features: { scaling: "row" },
    model: { kind, dropInput: true },
    sampler: { kind: "gas" },
    stop: { patience: null },
  });
  expect(specOf(settings)).toMatchObject(settings);
});

it("spells out the gas preset in its GCN job", () => {
  const request = { ...example("gas-cora-gcn.json"), seed: 0 };
  expect(specOf({ preset: "gas", name: request.name, seed: 0 })).toEqual({ ...specOf(request), preset: "gas" });
});
