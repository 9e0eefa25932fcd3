// The promise about time: an example reads everything that was known then, and nothing that was not.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { ONE_OF_EACH } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { refusal } from "../../planning/defaults/specs.js";
import { account, ask, DAYS, day, numbersOf, payment, random, upload, world } from "./events.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const TEST_FROM = 45;
const SPLIT = { kind: "time", val: { from: day(35) }, test: { from: day(TEST_FROM) } };
const BRIEF = { split: SPLIT, model: { hidden: 8 }, sampler: { fanouts: [2, 3], batchSize: 32 }, stop: { steps: 6 } };

/** Each kind of example: the tables that it takes, and its task. */
const CASES = {
  nodes: [["nodes", "edges"], { labelDelay: "2d" }],
  labels: [["nodes", "edges", "labels"], { target: "risk", labelDelay: "3d" }],
  edges: [["nodes", "edges"], { target: "fraud", labelDelay: "0s" }],
  "edges alone": [["edges"], { target: "amount", kind: "edge-regression", labelDelay: "1d" }],
};
const some = (tables, parts) => Object.fromEntries(parts.map((part) => [part, tables[part]]));

/** Changes, deletes and adds rows from day `from` on, anywhere in their files, and moves dates that are then to come. */
function withOtherFuture({ nodes, edges, labels }, from: number, seed: number) {
  const next = random(seed);
  const isLater = ({ time }) => time >= day(from);
  const later = () => from + next(DAYS - from);
  const moved = (date) => (date >= day(from) ? day(later()) : date);
  const gone = new Set(nodes.filter((row) => isLater(row) && next(3) === 0).map(({ id }) => id));
  const stays = (row) => ![row.id, row.src, row.dst].some((id) => gone.has(id)) && (!isLater(row) || next(3) > 0);
  const result = {
    nodes: nodes
      .filter(({ id }) => !gone.has(id))
      .map((row) =>
        isLater(row)
          ? { ...account(next, row.id, from), city: "elsewhere", score: 1e4 }
          : { ...row, closed: moved(row.closed) },
      ),
    edges: edges
      .filter(stays)
      .map((row) =>
        isLater(row)
          ? { ...payment(next, row.src, row.dst, later()), amount: 1e6 + next(9) }
          : { ...row, settled: moved(row.settled) },
      ),
    labels: labels.filter(stays).map((row) => (isLater(row) ? { ...row, risk: 99.5 } : row)),
  };
  const insert = (rows, row) => rows.splice(next(3) ? next(rows.length) : 0, 0, row);
  for (let i = 0; i < 5; i++) insert(result.nodes, account(next, `new${i}`, later()));
  const anyone = () => result.nodes[next(result.nodes.length)].id;
  for (let i = 0; i < 60; i++)
    insert(result.edges, { ...payment(next, anyone(), anyone(), later()), channel: "crypto" });
  for (let i = 0; i < 10; i++) insert(result.labels, { id: anyone(), time: day(later()), risk: -7.5 });
  return result;
}

/** About examples before that day. */
function questionBefore(name: string, { nodes, edges }, before: number) {
  if (name === "nodes") return { nodes: nodes.filter(({ time }) => time < day(before)).map(({ id }) => id) };
  if (name === "labels") return { nodes: nodes.slice(0, 10).map(({ id }) => id), asOf: day(before - 1) };
  const asked = edges.filter(({ time }) => time < day(before)).slice(-40);
  return { edges: asked.map(({ src, dst, time, ...values }) => ({ src, dst, time, values })) };
}

describe.each(Object.entries(CASES))("with %s as examples", (name, [parts, task]) => {
  it("nothing later than an example changes its answer, and nothing later than validation the weights", async () => {
    const settings = fc.record({
      seed: fc.nat(1e6),
      from: fc.integer({ min: 15, max: 50 }),
      kind: fc.constantFrom(...LAYERED_KINDS.filter((kind) => kind !== "mlp")),
      order: fc.constantFrom("recent", "uniform"),
      direction: fc.constantFrom("both", "undirected", "in"),
    });
    const holds = async ({ seed, from, kind, order, direction }) => {
      const tables = world(seed);
      const request = { ...BRIEF, task, model: { kind, hidden: 8, direction }, sampler: { ...BRIEF.sampler, order } };
      const dataset = await upload(some(tables, parts));
      const run = await trained(dataset, request);

      const question = questionBefore(name, tables, from);
      const expected = numbersOf(ask(run, dataset, question));
      expect(new Set(expected).size).toBeGreaterThan(5);
      const other = await upload(some(withOtherFuture(tables, from, seed), parts));
      expectWithin(numbersOf(ask(run, other, question, dataset)), expected, 1e-5);

      const again = await trained(await upload(some(withOtherFuture(tables, TEST_FROM, seed), parts)), request);
      const [weights, others] = [run, again].map(({ modelFile }) => readTensorFile(modelFile).tensors);
      for (const [key, { values }] of Object.entries(weights))
        if (key !== "nodewise.split") expectWithin(others[key].values, values, 1e-4, key);
    };
    await fc.assert(fc.asyncProperty(settings, holds), { seed: 20, numRuns: 3, endOnFailure: true });
  });

  it("an earlier row does change it, and `add` gives what an upload of the same rows gives", async () => {
    const tables = world(1);
    const dataset = await upload(some(tables, parts));
    const run = await trained(dataset, { ...BRIEF, task });
    const next = random(2);
    const nodes = parts.includes("nodes") ? [account(next, "new", 20)] : [];
    const edges = Array.from({ length: 40 }, (_, i) =>
      payment(next, i % 4 ? `a${next(10)}` : "new", `a${next(10)}`, 20 + next(50)),
    );
    const grown = await upload(
      some({ ...tables, nodes: [...tables.nodes, ...nodes], edges: [...tables.edges, ...edges] }, parts),
    );
    const add = {
      nodes: nodes.map(({ id, ...values }) => ({ id, values })),
      edges: edges.map(({ src, dst, ...values }) => ({ src, dst, values })),
    };

    const earlier = questionBefore(name, tables, 50);
    const latest = earlier.edges
      ? { edges: [{ src: "new", dst: "a1", values: { channel: "wire" } }] }
      : { nodes: ["new", "a1"] };
    const [before, ...added] = ask(run, dataset, [earlier, { ...earlier, add }, { ...latest, add }, earlier]).map(
      numbersOf,
    );
    const uploaded = ask(run, grown, [earlier, latest], dataset).map(numbersOf);
    expectWithin(added[0], uploaded[0], 1e-5);
    expectWithin(added[1], uploaded[1], 1e-5);
    expect(added[0].some((value, i) => Math.abs(value - before[i]) > 1e-4)).toBe(true);
    expect(added[2]).toEqual(before);
  });
});

describe.each(ONE_OF_EACH.filter(({ missing }) => !missing))("on $title", ({ name: backend }) => {
  it.each(["labels", "edges"])("%s train, and resume exactly", async (name) => {
    const [parts, task] = CASES[name];
    const dataset = await upload(some(world(3), parts));
    const features = { columns: [], embedding: 4 };
    const request = {
      ...BRIEF,
      task,
      features,
      model: { hidden: 4, norm: "layer" },
      stop: { steps: 4 },
      runtime: { backend },
    };
    const whole = await trained(dataset, request);
    const cancelled = start(whole.spec, dataset, { cancelAfterStep: 2 });
    await expect(cancelled.outcome).rejects.toThrow("cancelled");
    const resumed = await trained(dataset, request, { checkpointFile: cancelled.checkpoints.at(-1)?.file });
    expect(fileBits(resumed.modelFile)).toBe(fileBits(whole.modelFile));
    const reference = await trained(dataset, { ...request, runtime: { backend: "js" } });
    expect(whole.result.metrics.val.loss).toBeCloseTo(reference.result.metrics.val.loss, 2);
  });
});

it("serves the scores that validation computed, and lists its examples with their times", async () => {
  const dataset = await upload(world(4));
  const run = await trained(dataset, { ...BRIEF, task: CASES.labels[1] });
  const [header, ...lines] = run.linesOf("split.csv").map((line) => line.split(","));
  expect(header).toEqual(["id", "time", "split", "target"]);
  const held = lines.filter(([, , part]) => part === "val");
  const answers = ask(
    run,
    dataset,
    held.map(([id, asOf]) => ({ nodes: [id], asOf })),
  );
  const errors = answers.map(([{ values }], i) => Math.abs(values.risk - Number(held[i][3])));
  expect(errors.reduce((total, error) => total + error) / errors.length).toBeCloseTo(run.result.metrics.val.mae, 4);
});

it("reads a date as an age, so that a model still holds months later", async () => {
  const next = random(5);
  // A customer churns who was last seen over ten days ago, whatever the date.
  const nodes = Array.from({ length: 1200 }, (_, v) => {
    const [on, gap] = [30 + Math.floor(v / 4), 1 + next(20)];
    return { id: `c${v}`, time: day(on), last_seen: day(on - gap), label: Number(gap > 10) };
  });
  const edges = nodes.slice(1).map(({ id }, v) => ({ src: `c${next(v + 1)}`, dst: id }));
  const { result, spec } = await trained(await upload({ nodes, edges }), { stop: { steps: 120 } });
  expect([spec.split.kind, spec.task.asOf, spec.sampler.order]).toEqual(["time", "own", "recent"]);
  expect(result.metrics.test.acc).toBeGreaterThan(0.9);
});

it("never shows a node its own target, however late it is asked about", async () => {
  const tables = world(6);
  const dataset = await upload(some(tables, ["nodes", "edges"]));
  const run = await trained(dataset, { ...BRIEF, task: { labelDelay: "0s", after: "5d" } });
  const flip = (id) =>
    tables.nodes.map((row) => (row.id === id ? { ...row, label: row.label === "bad" ? "good" : "bad" } : row));
  const flipped = await upload({ nodes: flip("a3"), edges: tables.edges });
  const answers = (on, nodes) => numbersOf(ask(run, on, [{ nodes }, { nodes, asOf: day(200) }], dataset).flat());
  expect(answers(flipped, ["a3"])).toEqual(answers(dataset, ["a3"]));
  const others = tables.nodes.slice(10).map(({ id }) => id);
  expect(answers(flipped, others)).not.toEqual(answers(dataset, others));

  // Five days later is past the end for the last accounts.
  const judged = run.linesOf("split.csv").length - 1;
  expect(judged).toBe(tables.nodes.filter(({ time }) => time <= day(DAYS - 1 - 5)).length);
  const young = tables.nodes.find(({ time }) => time > day(20)).id;
  expect(ask(run, dataset, { nodes: [young], asOf: day(20) })).toMatchObject([{ error: { code: "not-yet" } }]);
});

it("refuses what cannot keep to time, and names the way out", async () => {
  const dataset = await upload(some(world(7), ["nodes", "edges"]));
  for (const kind of ["gas", "labor", "ladies", "full"])
    expect(() => specOf(dataset, { sampler: { kind } })).toThrow(
      refusal("inapplicable-option", "/sampler/kind", "asOf"),
    );
  expect(() => specOf(dataset, { runtime: { ranks: 2, partitioned: true } })).toThrow(
    refusal("inapplicable-option", "/runtime/partitioned", "asOf"),
  );
  const whole = { task: { asOf: "end" }, sampler: { kind: "labor" } };
  expect(specOf(dataset, whole).sampler.kind).toBe("labor");
  expect(() => specOf(dataset, { task: { asOf: "end", after: "1d" } })).toThrow(
    refusal("inapplicable-option", "/task/after", "asOf"),
  );
  const run = await trained(dataset, { ...whole, stop: { steps: 1 } });
  expect(() => ask(run, dataset, { nodes: ["a1"], asOf: day(3) })).toThrow(
    refusal("inapplicable-option", "/asOf", "whole graph"),
  );
});

it("questions examples that have no edge yet, also where the report cannot tell", async () => {
  const { nodes, edges } = world(8);
  const late = edges.map((row) => ({ ...row, time: day(DAYS + 20) }));
  const dataset = await upload({ nodes, edges: late });
  expect(() => specOf(dataset)).toThrow(refusal("no-edges-yet", "/task/after", "asOf"));
  await expect(trained(dataset, { task: { after: "1d" } })).rejects.toThrow("task.after");
});

it("dates earlier labels by the column that the split names, so that none reads itself", async () => {
  const tables = world(9);
  // The column with the role of time is earlier than every example.
  const labels = tables.labels.map(({ time, ...row }, i) => ({ ...row, time: day(-1 - (i % 3)), judged: time }));
  const dataset = await upload({ ...tables, labels });
  const run = await trained(dataset, { ...BRIEF, task: CASES.labels[1], split: { ...SPLIT, column: "judged" } });
  const later = labels.map((row) => (row.judged >= day(30) ? { ...row, risk: 99.5 } : row));
  const changed = await upload({ ...tables, labels: later });
  const answers = (on, asOf) => numbersOf(ask(run, on, { nodes: ["a1", "a2", "a3"], asOf: day(asOf) }, dataset));
  expect(answers(changed, 30)).toEqual(answers(dataset, 30));
  expect(answers(changed, DAYS)).not.toEqual(answers(dataset, DAYS));
});

it("splits labels of one time at random, and still reads them as of that time", async () => {
  const tables = world(10);
  for (const time of [day(40), 2024]) {
    const dataset = await upload({ ...tables, labels: tables.labels.slice(0, 70).map((row) => ({ ...row, time })) });
    const spec = specOf(dataset, { task: { target: "risk" }, model: { kind: "mlp" } });
    expect([spec.split.kind, spec.task.asOf]).toEqual(["random", "own"]);
  }
  const edges = tables.edges.map((row) => ({ ...row, time: day(1) }));
  await expect(
    trained(await upload({ edges }), { task: { target: "fraud" }, split: { kind: "time" } }),
  ).rejects.toThrow("No labelled edge is early enough");
});

it("keeps a stored model's column of times when training on from it", async () => {
  const edges = world(11).edges.map(({ time, ...row }) => ({ ...row, made: time }));
  const dataset = await upload({ edges });
  const features = { edgeColumns: ["amount"] };
  const run = await trained(dataset, { ...BRIEF, task: CASES.edges[1], features, split: { ...SPLIT, column: "made" } });
  const parent = { id: "mdl_1", name: "m", version: 1, spec: run.spec };
  const continued = async (split) => {
    const request = { dataset: "d", split, stop: { steps: 1 }, baselines: false };
    const { spec } = resolveInheritedSpec(request, parent, { id: "ds_1", name: "d", report: dataset.report });
    return (await start(spec, dataset, { modelFile: run.modelFile, trainedFolder: dataset.folder }).outcome).result;
  };
  expect((await continued({ kind: "time", column: "made" })).metrics.val.loss).toBeGreaterThan(0);
  await expect(continued({ kind: "time", column: "settled" })).rejects.toThrow('Split by time on "made"');
  await expect(continued({ kind: "random" })).rejects.toThrow("Keep its time split");
});

it("refuses options that would have no effect", async () => {
  const { nodes, edges } = world(12);
  const timed = await upload({ nodes, edges });
  expect(() => specOf(timed, { model: { kind: "mlp", direction: "both" } })).toThrow(
    refusal("inapplicable-option", "/model/direction", "mlp"),
  );
  expect(() => specOf(timed, { model: { kind: "mlp" }, features: { edgeColumns: ["amount"] } })).toThrow(
    refusal("inapplicable-option", "/features/edgeColumns", "mlp"),
  );
  const plain = specOf(timed, { model: { kind: "mlp" } });
  expect(specOf(timed, { model: plain.model, features: plain.features })).toEqual(plain);

  const untimed = await upload({ edges: edges.map(({ time: _, ...row }) => row) });
  expect(() => specOf(untimed, { task: { target: "fraud", asOf: "own" } })).toThrow(
    refusal("inapplicable-option", "/task/asOf", "no times"),
  );
  const run = await trained(untimed, { task: { target: "fraud" }, model: { kind: "mlp" }, stop: { steps: 1 } });
  expect(() => ask(run, untimed, { edges: [{ src: "a1", dst: "a2", time: day(1) }] })).toThrow(
    refusal("inapplicable-option", "/edges/0/time", "no times"),
  );
});

it("refuses a model file whose description contradicts itself", async () => {
  const dataset = await upload(some(world(13), ["edges"]));
  const { modelFile } = await trained(dataset, { ...BRIEF, task: CASES.edges[1] });
  const { metadata, tensors } = readTensorFile(modelFile);
  const history = JSON.parse(metadata["nodewise.history"]);
  const forgeries = [
    [{ timed: false }, "whether examples have times"],
    [{ relations: history.relations.map((relation) => ({ ...relation, name: "other" })) }, "lists of relations"],
  ];
  for (const [i, [change, words]] of forgeries.entries()) {
    const file = `${modelFile}.${i}`;
    const forged = { ...metadata, "nodewise.history": JSON.stringify({ ...history, ...change }) };
    writeTensorFile(file, { metadata: forged, tensors });
    await expect(async () => inspectModel(file)).rejects.toThrow(words);
  }
});

it("lets a node that only edges name exist from the first of them, in an upload and in `add`", async () => {
  const { nodes, edges } = world(14);
  const next = random(15);
  const options = { unknownNodes: "create" };
  const dataset = await upload({ nodes, edges }, options);
  const run = await trained(dataset, { ...BRIEF, sampler: { fanouts: [-1, -1] } });
  const paid = [payment(next, "stranger", "a1", 12), payment(next, "a2", "stranger", 10)];
  const created = await upload({ nodes, edges: [...edges, ...paid] }, options);
  const listed = await upload({ nodes: [...nodes, { id: "stranger", time: day(10) }], edges: [...edges, ...paid] });
  const question = { nodes: ["a1", "a2", "stranger"], asOf: day(13) };
  const expected = numbersOf(ask(run, listed, question, dataset));
  expectWithin(numbersOf(ask(run, created, question, dataset)), expected, 1e-5);
  const add = { edges: paid.map(({ src, dst, ...values }) => ({ src, dst, values })) };
  expectWithin(numbersOf(ask(run, dataset, { ...question, add })), expected, 1e-5);
  expect(ask(run, created, { nodes: ["stranger"], asOf: day(9) }, dataset)).toMatchObject([
    { error: { code: "not-yet" } },
  ]);
});

it("reads seconds since 1970 as a date, so that one still to come is a blank", async () => {
  const next = random(9);
  // Only how long after its own time a customer leaves tells the label.
  const nodes = Array.from({ length: 600 }, (_, v) => {
    const label = next(2);
    const time = 1.7e9 + 3600 * v;
    return { id: `c${v}`, time, left: time + (label ? 1e5 : 9e7) + next(999), label };
  });
  const edges = nodes.slice(1).map(({ id }, v) => ({ src: `c${next(v + 1)}`, dst: id }));
  const request = { task: { metric: "auc" }, features: { columns: ["left"] }, stop: { steps: 30 } };
  const { result } = await trained(await upload({ nodes, edges }), request);
  expect(result.metrics.test.auc).toBeLessThan(0.7);
});

it("hears outgoing edges where every pair occurs both ways, at other times", async () => {
  const next = random(10);
  // A person's label shows only in the size of the message that they sent. Its reply comes long after.
  const nodes = Array.from({ length: 400 }, (_, v) => ({ id: `p${v}`, time: day(10 + (v >> 2)), label: next(2) }));
  const desk = { id: "desk", time: day(0), label: "" };
  const edges = nodes.flatMap(({ id, time, label }) => [
    { src: id, dst: "desk", time, size: 5 + 50 * label },
    { src: "desk", dst: id, time: day(300), size: 1 + next(9) },
  ]);
  const { result, spec } = await trained(await upload({ nodes: [...nodes, desk], edges }), { stop: { steps: 30 } });
  expect(spec.model.direction).toBe("both");
  expect(result.metrics.test.acc).toBeGreaterThan(0.95);
});

it("takes a stop.target for an accuracy, where it would otherwise stop by the loss", async () => {
  const dataset = await upload(some(world(1), ["nodes", "edges"]));
  const metricOf = (stop) => specOf(dataset, { ...BRIEF, stop }).task.metric;
  expect(metricOf({})).toBe("loss");
  expect(metricOf({ target: 0.9 })).toBe("acc");
});
