import { beforeAll, describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { unpackSubgraphModel } from "../../../src/engine/network/subgraph/description.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { inspectModel, loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { Additions, Prediction, Question } from "../../../src/spec/prediction.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { ONE_OF_EACH } from "../../engine/backends.js";
import { fileBits, specOf, start, trained } from "./in-process.js";
import type { Order } from "./list-shop.js";
import { asGraph, asTables, boughtBy, dateOf, habitsOf, ordersOf, range, STAPLES, tasteOf } from "./list-shop.js";

type Run = Awaited<ReturnType<typeof trained>>;

const forecast = { of: "list", table: "lines", window: "30d" } as const;
const task = { nodeType: "customers", forecast };
const SMALL = { customers: 30, products: 40 };
const brief = { task, stop: { epochs: 2 } } satisfies Partial<TrainRequest>;
const FORMS = { tables: asTables, graph: asGraph };

async function answers(
  run: Run,
  dataset: Imported,
  questions: Question[],
  trainedOn = dataset,
): Promise<Prediction[][]> {
  const files = { modelFile: run.modelFile, datasetFolder: dataset.folder, trainedFolder: trainedOn.folder };
  const model = await loadPredictor({ ...files, scratchFolder: newFolder() });
  const rules = growthRules({}, dataset.report);
  try {
    return await Promise.all(
      questions.map((asked) => model.predict({ ...resolveQuestion(run.spec.task, asked), rules })),
    );
  } finally {
    model.dispose();
  }
}

const idsIn = ({ top = [] }: Prediction): string[] => top.map(({ id }) => id);
const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;
const roughly = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value), (_, leaf) => (typeof leaf === "number" ? expect.closeTo(leaf, 3) : leaf));
const examplesOf = (run: Run): string[][] =>
  run
    .linesOf("split.csv")
    .slice(1)
    .map((line) => line.split(","));

describe("the default model of a shop with habits and tastes", () => {
  const sizes = { customers: 300, products: 150 };
  const orders = ordersOf(1, sizes, 0, 240);
  const everybody = range(sizes.customers).map((c) => `c${c}`);
  /** The test window is the last one. */
  const tested = everybody.filter(
    (id) => boughtBy(orders, id, 210, 240).length > 0 && boughtBy(orders, id, -1, 210).length > 0,
  );
  const recallOf = (lists: string[][]): number =>
    mean(
      tested.map((id, i) => {
        const wanted = new Set(boughtBy(orders, id, 210, 240));
        return lists[i].slice(0, 20).filter((product) => wanted.has(product)).length / wanted.size;
      }),
    );
  let dataset: Imported;
  let run: Run;

  beforeAll(async () => {
    dataset = await asTables({ ...sizes, orders });
    run = await trained(dataset, { task, model: undefined, stop: undefined, baselines: true });
  });

  it("beats both baselines", () => {
    const { metrics, baselines = {} } = run.result;
    expect(Object.keys(baselines)).toEqual(["popular", "last"]);
    for (const score of ["recall_20", "ndcg_20", "map_20"])
      for (const baseline of Object.values(baselines))
        expect(metrics.test?.[score]).toBeGreaterThan(1.25 * Number(baseline[score]));
    expect(run.spec.task).toMatchObject({ kind: "list-forecast", itemType: "products", repeats: true });
  });

  it("has whole windows as examples, repeats included", () => {
    const examples = examplesOf(run);
    for (const [id, time, , target] of examples.filter((_, i) => i % 10 === 0)) {
      const day = range(241).map(dateOf).indexOf(time);
      expect(target).toBe([...new Set(boughtBy(orders, id, day, day + 30))].sort().join("|"));
    }
    const of = (part: string): string[][] => examples.filter(([, , split]) => split === part);
    expect(new Set(of("val").map(([, time]) => time))).toEqual(new Set([dateOf(180)]));
    expect(
      of("test")
        .map(([id, time]) => id + time)
        .sort(),
    ).toEqual(tested.map((id) => id + dateOf(210)).sort());
  });

  it("reports the scores of the lists that it serves, and of the baselines", async () => {
    const [served] = await answers(run, dataset, [{ nodes: tested, topK: 20, asOf: dateOf(210) }]);
    expect(run.result.metrics.test?.recall_20).toBeCloseTo(recallOf(served.map(idsIn)), 6);
    const countsIn = (bought: string[]): ((product: string) => number) => {
      const counts = new Map<string, number>();
      for (const product of bought) counts.set(product, (counts.get(product) ?? 0) + 1);
      return (product) => counts.get(product) ?? 0;
    };
    const sold = countsIn(everybody.flatMap((id) => boughtBy(orders, id, -1, 210)));
    const popular = range(sizes.products)
      .map((p) => `p${p}`)
      .sort()
      .sort((a, b) => sold(b) - sold(a));
    const last = tested
      .map((id) => countsIn(boughtBy(orders, id, 180, 210)))
      .map((had) => popular.toSorted((a, b) => had(b) - had(a)));
    expect(run.result.baselines?.popular.recall_20).toBeCloseTo(recallOf(tested.map(() => popular)), 6);
    expect(run.result.baselines?.last.recall_20).toBeCloseTo(recallOf(last), 6);
  });

  it("lists habits first, and then new products of the customer's taste", async () => {
    const [usual, unknown] = await answers(run, dataset, [
      { nodes: everybody, topK: 3 },
      { nodes: everybody, known: "exclude" },
    ]);
    expect(usual[0].window).toEqual({ from: dateOf(240), to: dateOf(270) });
    const found = usual.flatMap((answer, c) =>
      habitsOf(c, sizes.products).map((habit) => Number(idsIn(answer).includes(habit))),
    );
    expect(mean(found)).toBeGreaterThan(0.8);
    for (const [c, answer] of unknown.entries())
      expect(idsIn(answer).filter((id) => boughtBy(orders, `c${c}`, -1, 240).includes(id))).toEqual([]);
    // A fifth would be chance.
    const suited = unknown.flatMap((answer, c) => idsIn(answer).map((id) => Number(tasteOf(id) === tasteOf(`c${c}`))));
    expect(mean(suited)).toBeGreaterThan(0.65);
  });

  it("offers a new customer what everybody buys", async () => {
    const add = { nodes: [{ id: "new", values: { age: 30 } }] };
    const [[answer]] = await answers(run, dataset, [{ nodes: ["new"], topK: STAPLES, add }]);
    expect(idsIn(answer).sort()).toEqual(range(STAPLES).map((p) => `p${p}`));
  });

  it("writes every customer's list in an inference job", async () => {
    const model = { id: "m", spec: run.spec };
    const request = { type: "inference", model: "m", topK: 2, known: "exclude" } as const;
    const { spec } = resolveInferenceSpec(request, model, { id: "ds_1", name: "d", report: dataset.report });
    const job = start(spec, dataset, { modelFile: run.modelFile });
    await job.outcome;
    const [header, first] = job.linesOf("output.csv");
    const [[answer]] = await answers(run, dataset, [{ nodes: ["c0"], topK: 2, known: "exclude" }]);
    expect(header).toBe("id,top_1,score_1,top_2,score_2,window_from,window_to,error,unusual");
    expect(first.split(",").filter((cell) => /^p\d/.test(cell))).toEqual(idsIn(answer));
    await inspectModel(run.modelFile);
  });
});

describe.each(["tables", "graph"] as const)("from %s", (form) => {
  const upload = FORMS[form];

  it.each([0, 1])("lets no later row change the weights or an earlier answer (seed %i)", async (seed) => {
    const early = ordersOf(seed, SMALL, 0, 120);
    // The other last window has more customers and products, and comes first in its files.
    const more = { customers: 35, products: form === "graph" ? 50 : 40 };
    const datasets = [
      await upload({ ...SMALL, orders: [...early, ...ordersOf(seed, SMALL, 121, 150)] }),
      await upload(
        { ...SMALL, orders: [...ordersOf(seed + 9, form === "graph" ? more : SMALL, 121, 150), ...early] },
        true,
      ),
    ];
    const request = { ...brief, model: { hidden: 16, layers: 1 + seed } };
    const runs = [await trained(datasets[0], request), await trained(datasets[1], request)];
    const weights = runs.map(({ modelFile }) =>
      Object.entries(readTensorFile(modelFile).tensors).flatMap(([name, { values }]) =>
        name.startsWith("nodewise.") ? [] : [...values],
      ),
    );
    expect(weights[1]).toEqual(roughly(weights[0]));
    expect(runs[1].result.metrics.val).toEqual(roughly(runs[0].result.metrics.val));
    expect(runs[1].result.metrics.test).not.toEqual(roughly(runs[0].result.metrics.test));

    const nodes = early.slice(0, 5).map(({ customer }) => customer);
    const questions = [45, 120].map((day) => ({ nodes, topK: 5, embeddings: true, asOf: dateOf(day) }));
    const first = await answers(runs[0], datasets[0], questions);
    expect(first[0][0].top).toHaveLength(5);
    expect(await answers(runs[0], datasets[1], questions, datasets[0])).toEqual(roughly(first));
  });

  function additionsOf(orders: Order[]): Additions {
    if (form === "graph") {
      const edges = orders.flatMap(({ customer, day, lines }) =>
        lines.map(({ product, quantity }) => ({
          src: customer,
          dst: product,
          values: { time: dateOf(day), quantity },
        })),
      );
      return { edges };
    }
    const lines = orders.flatMap((order) =>
      order.lines.map((line, i) => ({ ...line, id: `${order.id}-${i}`, order: order.id })),
    );
    return {
      nodes: [
        ...orders.map(({ id, day }) => ({ id, type: "orders", values: { placed_at: dateOf(day) } })),
        ...lines.map(({ id, quantity }) => ({ id, type: "lines", values: { quantity } })),
      ],
      edges: [
        ...orders.map(({ id, customer }) => ({ src: id, dst: customer, relation: "customer_id" })),
        ...lines.flatMap(({ id, order, product }) => [
          { src: id, dst: order, relation: "order_id" },
          { src: id, dst: product, relation: "product_id" },
        ]),
      ],
    };
  }

  it("answers with added rows as if they had been uploaded, under a where", async () => {
    const stored = ordersOf(2, SMALL, 0, 150);
    const added = ordersOf(2, SMALL, 151, 158);
    const dataset = await upload({ ...SMALL, orders: stored });
    const where = { quantity: { above: 1 } };
    const run = await trained(dataset, { ...brief, task: { ...task, forecast: { ...forecast, where } } });
    const large = stored.map((order) => ({ ...order, lines: order.lines.filter(({ quantity }) => quantity > 1) }));
    for (const [id, , , target] of examplesOf(run).filter(([, , split]) => split === "test"))
      expect(target).toBe([...new Set(boughtBy(large, id, 120, 150))].sort().join("|"));

    const question = { nodes: added.map(({ customer }) => customer), topK: 5 };
    const [before, grown, after] = await answers(run, dataset, [
      question,
      { ...question, add: additionsOf(added) },
      question,
    ]);
    const [uploaded] = await answers(
      run,
      await upload({ ...SMALL, orders: [...stored, ...added] }),
      [question],
      dataset,
    );
    expect(grown).toEqual(roughly(uploaded));
    expect(grown[0].window?.from).toBe(dateOf(158));
    expect(after).toEqual(before);
  });
});

describe("on a small shop", () => {
  const orders = ordersOf(3, SMALL, 0, 150);
  let dataset: Imported;
  let whole: Run;

  beforeAll(async () => {
    dataset = await asTables({ ...SMALL, orders });
    whole = await trained(dataset, brief);
  });

  it("resumes to the same bits", async () => {
    const stopped = start(whole.spec, dataset, { cancelAfterStep: 3 });
    await expect(stopped.outcome).rejects.toThrow("cancelled");
    const resumed = await trained(dataset, brief, { checkpointFile: stopped.checkpoints.at(-1)?.file });
    expect(resumed.progress[0].step).toBeGreaterThan(2);
    expect(fileBits(resumed.modelFile)).toBe(fileBits(whole.modelFile));
  });

  it.for(ONE_OF_EACH.filter(({ name }) => name !== "cpu"))(
    "trains alike on $name",
    async ({ name, missing }, { skip }) => {
      if (missing) skip();
      const { result } = await trained(dataset, { ...brief, runtime: { backend: name } });
      expect(result.backend).toBe(name);
      expect(result.metrics).toEqual(roughly(whole.result.metrics));
    },
  );

  it("goes on from a stored model", async () => {
    const parent = { id: "m", name: "m", version: 1, spec: whole.spec };
    const request = { dataset: "d", seed: 1, stop: { epochs: 1 }, optimizer: { learningRate: 0 } };
    const { spec } = resolveInheritedSpec(request, parent, { id: "ds_1", name: "d", report: dataset.report });
    const { result } = await start(spec, dataset, { modelFile: whole.modelFile }).outcome;
    expect(result.metrics).toEqual(whole.result.metrics);
  });

  it("without repeats, forecasts only what is new to a customer", async () => {
    const run = await trained(dataset, { ...brief, task: { ...task, repeats: false }, baselines: true });
    const isNew = (id: string, day: number) => (product: string) => !boughtBy(orders, id, -1, day).includes(product);
    for (const [id, , , target] of examplesOf(run).filter(([, , split]) => split === "test"))
      expect(target).toBe([...new Set(boughtBy(orders, id, 120, 150).filter(isNew(id, 120)))].sort().join("|"));
    expect(Object.keys(run.result.baselines ?? {})).toEqual(["popular"]);
    const question = { nodes: ["c0"], topK: 100 };
    const [[usual], [all]] = await answers(run, dataset, [question, { ...question, known: "include" }]);
    expect(idsIn(all)).toHaveLength(SMALL.products);
    expect(idsIn(usual)).toEqual(idsIn(all).filter(isNew("c0", 150)));
  });

  it("refuses what does not apply", () => {
    expect(() => specOf(dataset, { task: { ...task, itemType: "orders" } })).toThrow(/refers to "products"/);
    expect(() => specOf(dataset, { task: { ...task, target: "age" } })).toThrow(/task.target/);
    expect(() => specOf(dataset, { task: { kind: "list-forecast" } })).toThrow(/task.forecast/);
    expect(() => resolveQuestion(whole.spec.task, { nodes: ["p0"], nodeType: "products" })).toThrow(/"customers"/);
    const count = specOf(dataset, { task: { ...task, forecast: { ...forecast, of: "count" } } });
    expect(() => resolveQuestion(count.task, { nodes: ["c0"], known: "include" })).toThrow(/"known"/);
  });
});

it("lists nodes of the entity's own type, but not the entity, and nothing before any exists", async () => {
  const rows = range(600).map((i) => [`u${i % 25}`, `u${(i + 1 + (i % 3)) % 25}`, dateOf(i >> 2)]);
  const dataset = await imported({ "edges.user.mails.user": ["src,dst,time", ...rows].join("\n") });
  const run = await trained(dataset, { ...brief, task: { forecast: { ...forecast, table: "mails", column: "dst" } } });
  const question = { nodes: ["u3"], topK: 100 };
  const [[now], [early]] = await answers(run, dataset, [question, { ...question, asOf: dateOf(-1) }]);
  expect(idsIn(now).sort()).toEqual(
    range(25)
      .flatMap((u) => (u === 3 ? [] : `u${u}`))
      .sort(),
  );
  expect(early.top).toEqual([]);
});

it("leaves out a column that counts a product's sales over all time", async () => {
  const orders = ordersOf(3, SMALL, 0, 200);
  const bought = orders.flatMap(({ id, lines }) => lines.map(({ product }) => [id, product]));
  const salesOf = (id: string): number => bought.filter(([, product]) => product === id).length;
  const csv = (header: string, rows: unknown[][]): string => [header, ...rows].join("\n");
  const dataset = await imported({
    "tables.customers": csv(
      "customer_id,age",
      range(SMALL.customers).map((c) => [`c${c}`, 20 + (c % 7)]),
    ),
    "tables.products": csv(
      "product_id,price,sold",
      range(SMALL.products).map((p) => [`p${p}`, 1 + (p % 9), salesOf(`p${p}`)]),
    ),
    "tables.orders": csv(
      "order_id,customer_id,placed_at",
      orders.map(({ id, customer, day }) => [id, customer, dateOf(day)]),
    ),
    "tables.lines": csv("order_id,product_id", bought),
  });
  const { model, warnings } = await start(specOf(dataset, { task, stop: { steps: 1 } }), dataset).outcome;
  const { columns } = unpackSubgraphModel(readTensorFile(model.file)).encoders.products;
  expect(columns.map(({ name }) => name).join()).toMatch(/^(?!.*sold).*price/);
  expect(warnings).toContainEqual(expect.stringContaining('Column "sold" of "products"'));
});
