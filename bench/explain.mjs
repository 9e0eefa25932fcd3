// Are explanations faithful, and how long does one take? Run after a build, with the folder that holds cora/csv,
// counties and facebook-pages/csv:   node bench/explain.mjs DATA [NODES]
//
// It removes a node's five leading causes together, and then five at random. The explainer has no part in measuring
// that: the stored graph itself is edited, and the model is loaded on it again for a plain pass over all of it.
//
// Times are medians without HTTP. Where a node has few causes within one hop, as a county has, a random five of those
// hold much of the top five.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { importDataset } from "../dist/datasets/import.js";
import { openDataset } from "../dist/datasets/store/open.js";
import { keyOf, uniform } from "../dist/engine/random.js";
import { explain } from "../dist/engine/serving/explain.js";
import { viewArray } from "../dist/engine/storage/arrays.js";
import { readTensorFile } from "../dist/engine/storage/safetensors.js";
import { predictNodes } from "../dist/engine/tasks/node/predictions.js";
import { loadPredictor } from "../dist/jobs/runs/predict.js";
import { runJob } from "../dist/jobs/runs/run.js";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { describeMachine, mean, median, ratio } from "./figures.mjs";
import { tablesIn } from "./server.mjs";

const SETS = [
  { name: "cora", folder: "cora/csv" },
  { name: "counties", folder: "counties", request: { task: { target: "election" } } },
  { name: "facebook-pages", folder: "facebook-pages/csv", request: { stop: { epochs: 5 } } },
];
const REMOVED = 5;
const LEAST_RATIO = 3;
const [data, count = "20"] = process.argv.slice(2);
if (!data) throw new Error("Name the data folder: node bench/explain.mjs DATA [NODES]");

async function train({ name, folder, request }, scratch) {
  const datasetFolder = path.join(scratch, name);
  const outputFolder = fs.mkdtempSync(path.join(scratch, "job-"));
  const files = Object.entries(tablesIn(path.join(data, folder))).map(([part, file]) => ({
    part,
    path: file,
    name: path.basename(file),
  }));
  const { report } = await importDataset({ files, options: { undirected: true } }, datasetFolder, outputFolder);
  const { spec } = resolveTrainSpec(
    { dataset: name, seed: 0, baselines: false, ...request },
    { id: name, name, report },
  );
  const ignore = () => {};
  const { model } = await runJob(spec, {
    hardware: { name: "cpu" },
    datasetFolder,
    outputFolder,
    scratchFolder: outputFolder,
    signal: new AbortController().signal,
    emit: ignore,
    progress: ignore,
    recordCheckpoint: ignore,
  });
  return { spec, datasetFolder, modelFile: model.file, scratchFolder: outputFolder };
}

/** Each of these datasets has one block of scalar columns, and one undirected relation. */
function arraysOf({ nodeTypes: [nodes], relations: [relation] }) {
  const [{ columns, matrix }] = nodes.numbers;
  const isSparse = matrix.layout === "sparse";
  return {
    names: columns.map(({ name }) => name),
    values: viewArray(matrix.values, Float32Array),
    starts: isSparse && viewArray(matrix.offsets, Float64Array),
    indices: isSparse && viewArray(matrix.indices, Int32Array),
    offsets: viewArray(relation.offsets, Float64Array),
    sources: viewArray(relation.sources, Int32Array),
  };
}

const edgeName = (u, v) => `${Math.min(u, v)} ${Math.max(u, v)}`;

/** The graph without these edges, and with these columns at zero if they are sparse, or else at their means. */
function without(graph, items) {
  const { names, values, indices, offsets, sources } = arraysOf(graph);
  const edited = values.slice();
  for (const place of items.flatMap(({ column }) => (column ? [names.indexOf(column)] : []))) {
    const holds = (_, at) => (indices ? indices[at] : at % names.length) === place;
    const typical = indices ? 0 : mean(values.filter(holds).filter(Number.isFinite));
    for (let at = 0; at < edited.length; at++) if (holds(0, at)) edited[at] = typical;
  }
  const cut = new Set(items.flatMap(({ edge }) => edge ?? []));
  const ends = new Set([...cut].flatMap((edge) => edge.split(" ").map(Number)));
  const kept = [];
  const starts = new Float64Array(offsets.length);
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let e = offsets[v]; e < offsets[v + 1]; e++)
      if (!ends.has(v) || !cut.has(edgeName(sources[e], v))) kept.push(sources[e]);
    starts[v + 1] = kept.length;
  }
  const [nodes] = graph.nodeTypes;
  const [block] = nodes.numbers;
  return {
    nodeTypes: [{ ...nodes, numbers: [{ ...block, matrix: { ...block.matrix, values: edited } }] }],
    relations: [{ ...graph.relations[0], count: kept.length, offsets: starts, sources: Int32Array.from(kept) }],
  };
}

/** The edges within so many hops of a node, and the model's columns that some node there has. */
function itemsAround(graph, row, hops, read) {
  const { names, starts, indices, offsets, sources } = arraysOf(graph);
  const reached = new Set([row]);
  const edges = new Set();
  for (let hop = 0; hop < hops; hop++) {
    for (const v of [...reached]) {
      for (const u of sources.subarray(offsets[v], offsets[v + 1])) {
        edges.add(edgeName(u, v));
        reached.add(u);
      }
    }
  }
  const held = new Set(
    indices ? [...reached].flatMap((v) => [...indices.subarray(starts[v], starts[v + 1])]) : names.keys(),
  );
  const columns = [...held].map((place) => names[place]).filter((name) => read.has(name));
  return [...columns.map((column) => ({ column })), ...[...edges].map((edge) => ({ edge }))];
}

const sample = (items, most, key) =>
  items
    .map((item, i) => ({ item, order: uniform(key, i) }))
    .sort((a, b) => a.order - b.order)
    .slice(0, most)
    .map(({ item }) => item);

function quantityOf({ values, probabilities }, explained) {
  if (values) return values[explained];
  const others = Object.entries(probabilities).filter(([label]) => label !== explained);
  return Math.log(probabilities[explained] / others.reduce((total, [, p]) => total + p, 0));
}

async function measure(set, scratch) {
  const { spec, ...files } = await train(set, scratch);
  const dataset = openDataset(files.datasetFolder);
  const { graph } = dataset;
  const ids = dataset.ids(spec.task.nodeType);
  const file = readTensorFile(files.modelFile);
  const read = new Set(spec.features.columns);
  const model = await loadPredictor(files);
  const rows = sample([...Array(graph.nodeTypes[0].count).keys()], 5 * Number(count), keyOf(0, "nodes"));
  const times = [];
  const explanations = [];
  for (const row of set.name === "facebook-pages" ? rows : rows.slice(0, Number(count))) {
    const began = performance.now();
    explanations.push(...(await explain(model, { nodes: [ids.idOf(row)] })));
    times.push(performance.now() - began);
  }
  model.dispose();

  const moves = explanations.slice(0, Number(count)).map((explanation, i) => {
    const { explained, features, edges } = explanation;
    const leading = [
      ...features,
      ...edges.map(({ src, dst, effect }) => ({ edge: edgeName(ids.rowOf(src), ids.rowOf(dst)), effect })),
    ]
      .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))
      .slice(0, REMOVED);
    const drawn = [spec.model.layers, 1].map((hops) =>
      sample(itemsAround(graph, rows[i], hops, read), REMOVED, keyOf(i, "items")),
    );
    return [leading, ...drawn].map((items) => {
      const predictions = predictNodes({
        data: without(graph, items),
        dataset,
        file,
        scratchFolder: files.scratchFolder,
      });
      const [answer] = predictions.read(Int32Array.of(rows[i]), false);
      predictions.dispose();
      return Math.abs(quantityOf(explanation, explained) - quantityOf(answer, explained));
    });
  });
  const [top, random, near] = [0, 1, 2].map((k) => mean(moves.map((move) => move[k])));
  if (!(top >= LEAST_RATIO * random)) process.exitCode = 1;
  return {
    dataset: set.name,
    model: `${spec.model.kind}, ${spec.model.layers} layers`,
    "top five": top.toPrecision(3),
    "random five": random.toPrecision(3),
    ratio: ratio(top, random),
    "random within a hop": near.toPrecision(3),
    "its ratio": ratio(top, near),
    "median ms": Math.round(median(times)),
    "longest ms": Math.round(Math.max(...times)),
  };
}

describeMachine();
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
try {
  const results = [];
  for (const set of SETS) results.push(await measure(set, scratch));
  console.table(results);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
