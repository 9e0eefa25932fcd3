import { expect, it, vi } from "vitest";
import { runPlanning } from "../../src/jobs/submission/run-planning.js";
import { PLANNING, type PlanFacts } from "../../src/planning/plan.js";
import type { NodeTypeReport } from "../../src/spec/report.js";
import { column, factsOf, LABEL } from "./defaults/reports.js";

const namesOf = (count: number): string[] => Array.from({ length: count }, (_, c) => `column ${c}`);

/** Its nodes and its edges each have `count` columns. */
function wide(count: number, nodes: Partial<NodeTypeReport> = {}): PlanFacts {
  const columns = namesOf(count).map((name) => column(name));
  const { report, ...dataset } = factsOf({ columns: [LABEL, column("time"), ...columns], ...nodes });
  const inDegree = { min: 0, median: 2, mean: 2, max: 9 };
  report.relations.push({ src: "node", name: "edge", dst: "node", count: 5416, inDegree, columns });
  return { dataset: { ...dataset, report: JSON.stringify(report) } };
}

/** The summed lengths of the lists that `work` searches. */
function searched(work: () => unknown): number {
  let total = 0;
  const searches = ["find", "findIndex", "some", "includes", "indexOf"].map((name) => [name, Array.prototype[name]]);
  for (const [name, search] of searches) {
    Array.prototype[name] = function (...given) {
      total += this.length;
      return search.apply(this, given);
    };
  }
  try {
    work();
  } finally {
    for (const [name, search] of searches) Array.prototype[name] = search;
  }
  return total;
}

it.each([
  ["the defaults", {}, () => ({})],
  ["times", { time: "time", split: undefined }, () => ({ task: { asOf: "own" } })],
  ["a search", {}, () => ({ search: { trials: 2 } })],
  ["listed columns", {}, (names) => ({ features: { columns: names, edgeColumns: names } })],
  ["many targets", {}, (names) => ({ task: { kind: "node-regression", target: names } })],
])("plans %s in a time that is linear in the columns", (_, nodes, request) => {
  const cost = (count: number): number =>
    searched(() => PLANNING.plan(wide(count, nodes), { dataset: "d", ...request(namesOf(count)) }));
  expect(cost(2000) / cost(500)).toBeLessThan(5);
});

it("plans a wide table in another thread, with the same plan and the same refusals", async () => {
  const facts = wide(26_000);
  const request = { dataset: "d", seed: 0 };
  const wanted = PLANNING.plan(facts, request);
  const here = vi.spyOn(PLANNING, "plan");
  const refused = runPlanning("plan", facts, { ...request, task: { target: "lable" } });
  await expect(refused).rejects.toMatchObject({ status: 422, code: "unknown-column" });
  expect(await runPlanning("plan", facts, request)).toEqual(wanted);
  expect(here).not.toHaveBeenCalled();
  await runPlanning("plan", wide(10), request);
  expect(here).toHaveBeenCalledOnce();
  here.mockRestore();
});
