import { expect, it } from "vitest";
import { uniform } from "../../../src/engine/random.js";
import { imported } from "../../datasets/uploads.js";
import { trained } from "./in-process.js";

it("imports and trains on 2,000 relations", async () => {
  const triples = Array.from({ length: 6000 }, (_, e) => [
    `e${e % 100}`,
    `r${Math.floor(e / 3)}`,
    `e${Math.floor(100 * uniform(5, e))}`,
  ]);
  const dataset = await imported({ edges: ["head,relation,tail", ...triples].join("\n") });
  const task = { relation: ["node", "r0", "node"] };
  const { result } = await trained(dataset, { task, model: { hidden: 4, layers: 1 }, stop: { steps: 1 } });
  expect(dataset.report.relations.filter(({ added }) => !added)).toHaveLength(2000);
  expect(result.metrics?.train?.loss).toBeGreaterThan(0);
});
