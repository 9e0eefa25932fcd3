// Forecasts from request to answer, on the timed relation of an ordinary graph.
import { describe, expect, it } from "vitest";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { expectWithin } from "../../engine/closeness.js";
import { refusal } from "../../planning/defaults/specs.js";
import { account, ask, DAYS, day, numbersOf, payment, random, upload, world } from "./events.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const { nodes, edges, labels } = world(5);
const dataset = await upload({ nodes, edges });
const facts = ({ report }) => ({ id: "ds_2", name: "d", report });
const END = DAYS - 1;
const iso = (n: number): string => `${day(n)}T00:00:00.000Z`;
const BRIEF = { model: { hidden: 8 }, sampler: { fanouts: [2, 3], batchSize: 32 }, stop: { steps: 6 } };
const SPENT = { of: "sum", table: "edge", column: "amount", path: ["src"], window: "7d" };
const PAYS = { of: "count", table: "edge", path: ["src"], window: "7d", above: 0 };
const request = (forecast, more = {}) => ({ ...BRIEF, task: { forecast }, ...more });
const spent = await trained(dataset, request(SPENT, { baselines: true }));

const examplesOf = (run) =>
  run
    .linesOf("split.csv")
    .slice(1)
    .map((line) => line.split(","))
    .map(([id, time, part, target]) => ({
      id,
      on: (Date.parse(time) - Date.parse(day(0))) / 864e5,
      part,
      target: Number(target),
    }));
const paid = (id: string, on: number) =>
  edges.filter(({ src, time }) => src === id && time > day(on) && time <= day(on + 7));
const total = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const mean = (values: number[]): number => total(values) / values.length;
const spentBy = (id: string, on: number): number => total(paid(id, on).map(({ amount }) => amount));

describe("a forecast", () => {
  it("trains on each window's sum, and scores the last window beside it", () => {
    const examples = examplesOf(spent);
    expect(examples.map(({ target }) => target)).toEqual(examples.map(({ id, on }) => spentBy(id, on)));
    const errors = examples
      .filter(({ part }) => part === "test")
      .map(({ id, on, target }) => Math.abs(target - spentBy(id, on - 7)));
    expect(spent.result.baselines.last.mae).toBeCloseTo(mean(errors), 6);
    expect(Object.keys(spent.result.baselines)).toEqual(["mean", "last", "mlp", "neighborMeans"]);
  });

  it("gives the last window of a classification the probabilities that followed it in training", async () => {
    const run = await trained(dataset, request(PAYS, { baselines: true }));
    const examples = examplesOf(run).map((row) => ({ ...row, last: Number(paid(row.id, row.on - 7).length > 0) }));
    const [train, test] = ["train", "test"].map((name) => examples.filter(({ part }) => part === name));
    const chance = (last) => mean(train.filter((row) => row.last === last).map(({ target }) => target));
    const pairs = test
      .filter((a) => a.target)
      .flatMap((a) => test.filter((b) => !b.target).map((b) => chance(a.last) - chance(b.last)));
    const { acc, loss, auc } = run.result.baselines.last;
    expect(acc).toBeCloseTo(mean(test.map(({ last, target }) => Number(last === target))), 6);
    expect(loss).toBeCloseTo(
      mean(test.map(({ last, target }) => -Math.log(target ? chance(last) : 1 - chance(last)))),
      2,
    );
    expect(auc).toBeCloseTo(mean(pairs.map((lead) => (1 + Math.sign(lead)) / 2)), 3);
  });

  it("answers for the window that starts where the table ends, added rows included", async () => {
    const asked = { nodes: ["a1", "a2", "a3"] };
    const next = random(1);
    const later = [payment(next, "a1", "a2", END + 2), payment(next, "a3", "a1", END + 1)];
    const add = { edges: later.map(({ src, dst, ...values }) => ({ src, dst, values })) };
    const { id, ...values } = account(next, "new", END + 5);
    const [plain, atEnd, added, again, [old, fresh]] = ask(spent, dataset, [
      asked,
      { ...asked, asOf: day(END) },
      { ...asked, add },
      asked,
      { nodes: ["a1", id], add: { nodes: [{ id, values }] } },
    ]);
    expect(plain[0]).toEqual({
      id: "a1",
      values: { sum_amount: expect.any(Number) },
      window: { from: iso(END), to: iso(END + 7) },
    });
    expect([atEnd, again]).toEqual([plain, plain]);
    expect([added[0], old, fresh].map(({ window }) => window.from)).toEqual([END + 2, END, END + 5].map(iso));
    const grown = await upload({ nodes, edges: [...edges, ...later, payment(next, "a1", "a2", 30_000)] });
    expectWithin(numbersOf(ask(spent, grown, asked, dataset)), numbersOf(added), 1e-3);
  });

  it("answers as it was tested, whatever rows come later", async () => {
    const test = examplesOf(spent).filter(({ part }) => part === "test");
    const { on } = test[0];
    const question = { nodes: test.map(({ id }) => id), asOf: day(on) };
    const answers = numbersOf(ask(spent, dataset, question));
    expect(
      mean(test.map(({ target }, i) => Math.abs(target - answers[i]))) / spent.result.metrics.test.mae,
    ).toBeCloseTo(1, 4);
    const changed = edges.map((edge) => (edge.time > day(on) ? { ...edge, src: "a1", amount: 1e6 } : edge));
    expectWithin(numbersOf(ask(spent, await upload({ nodes, edges: changed }), question, dataset)), answers, 1e-3);
  });

  it("is a sound model file, whose inference job names the window", async () => {
    await inspectModel(spent.modelFile);
    const infer = (on) =>
      resolveInferenceSpec({ type: "inference", model: "m" }, { id: "m", spec: spent.spec }, facts(on)).spec;
    const run = start(infer(dataset), dataset, { modelFile: spent.modelFile });
    await run.outcome;
    const [header, first] = run.linesOf("output.csv");
    expect(header).toBe("id,window_from,window_to,value_sum_amount,error,unusual");
    expect(first).toContain(`a0,${iso(END)},${iso(END + 7)},`);
    const untimed = await upload({ nodes, edges: edges.map(({ time: _, ...edge }) => edge) });
    expect(() => infer(untimed)).toThrow(refusal("forecast-mismatch", "/dataset", "has no times"));
  });

  it("resumes exactly", async () => {
    const spec = specOf(dataset, request(SPENT));
    const cut = start(spec, dataset, { cancelAfterStep: 3 });
    await cut.outcome.catch(() => {});
    const resumed = await start(spec, dataset, { checkpointFile: cut.checkpoints.at(-1).file }).outcome;
    expect(fileBits(resumed.model.file)).toBe(fileBits((await start(spec, dataset).outcome).model.file));
  });

  it("goes on from a model on newer data, and warns only where trained windows are held out", async () => {
    const parent = { id: "mdl_1", name: "d", version: 1, spec: spent.spec };
    const inherit = (on, more) =>
      resolveInheritedSpec({ dataset: "d", stop: { steps: 1 }, baselines: false, ...more }, parent, facts(on)).spec;
    const warningsOn = async (rows, more = {}) => {
      const on = await upload({ nodes, edges: rows });
      const spec = inherit(on, { task: { forecast: SPENT }, ...more });
      const { warnings } = await start(spec, on, { modelFile: spent.modelFile, trainedFolder: dataset.folder }).outcome;
      return warnings.filter((warning) => warning.includes("too good"));
    };
    expect(await warningsOn([...edges, payment(random(1), "a1", "a2", END + 3)])).toEqual([]);
    expect(await warningsOn(edges.filter(({ time }) => time <= day(END - 3)))).toEqual([]);
    expect(await warningsOn(edges, { split: { val: { from: day(20) }, test: { from: day(45) } } })).toEqual([
      expect.stringContaining("overlap"),
    ]);
    expect(() => inherit(dataset, { task: { forecast: { ...SPENT, window: "9d" } } })).toThrow(
      refusal("fixed-by-model", "/task/forecast", "cannot change"),
    );
  });
});

it("a table of labels has the baseline of each node's previous label, strictly earlier", async () => {
  const rows = [
    ...labels,
    ...labels.slice(0, 70).map((row) => ({ ...row, time: day(END) })),
    { ...labels[0], time: day(END), risk: 50 },
  ];
  const run = await trained(await upload({ nodes, edges, labels: rows }), {
    ...BRIEF,
    task: { target: "risk" },
    baselines: true,
  });
  const examples = examplesOf(run);
  const usual = mean(examples.filter(({ part }) => part === "train").map(({ target }) => target));
  const previous = ({ id, on }) =>
    rows
      .filter((row) => row.id === id && row.time < day(on))
      .sort((a, b) => a.time.localeCompare(b.time))
      .at(-1)?.risk ?? usual;
  const errors = examples.filter(({ part }) => part === "test").map((row) => Math.abs(row.target - previous(row)));
  expect(run.result.baselines.last.mae).toBeCloseTo(mean(errors), 4);
});
