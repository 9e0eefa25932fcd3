// The public datasets that bench/accuracy.mjs knows. A set's `path` is under the data folder. `upload` gives its files
// and options, and `test` a score that a job does not report. A † marks a figure that was not checked against its source.
import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { mean } from "./figures.mjs";
import { tablesIn } from "./server.mjs";

/** Less the header. No cell of these files is quoted. */
function rowsOf(file) {
  const lines = gunzipSync(fs.readFileSync(file)).toString().trim().split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(","));
}

function writeTable(scratch, header, rows) {
  const file = path.join(fs.mkdtempSync(path.join(scratch, "table-")), "table.csv");
  fs.writeFileSync(file, `${[header, ...rows].join("\n")}\n`);
  return file;
}

const undirected = (folder) => ({ files: tablesIn(folder), options: { undirected: true } });
const typed = (folder) => ({ files: tablesIn(folder) });
const molecules = (file) => ({ files: { molecules: file } });
const links = (relation) => ({ kind: "link-prediction", relation });

const graph = (name, folder, metric, published, task) => ({
  name,
  path: folder,
  upload: undirected,
  metric,
  published,
  task,
});

function drivers(question, kind, target, metric, published) {
  function upload(labels) {
    const folder = path.dirname(labels);
    const tables = fs.readdirSync(folder).filter((name) => /^(?!task_).*\.csv/.test(name));
    const parts = tables.map((name) => [`tables.${name.split(".")[0]}`, path.join(folder, name)]);
    return { files: { ...Object.fromEntries(parts), "labels.drivers": labels } };
  }
  const task = { kind, nodeType: "drivers", target };
  return { name: `f1.${question}`, path: `f1/task_driver_${question}.csv.gz`, upload, task, metric, published };
}

/** Is a rating negative? */
function distrust(byTime) {
  function upload(file, scratch) {
    const rows = rowsOf(file).map(([src, dst, rating, time, split, timeSplit]) => [
      src,
      dst,
      Number(rating < 0),
      ...(byTime ? [timeSplit, time] : [split]),
    ]);
    return { files: { edges: writeTable(scratch, `src,dst,negative,split${byTime ? ",time" : ""}`, rows) } };
  }
  const task = { kind: "edge-classification", target: "negative", ...(byTime && { labelDelay: "0s" }) };
  const name = `bitcoin-otc.${byTime ? "time" : "random"}`;
  return { name, path: "bitcoin-otc/ratings.csv.gz", upload, task, metric: "auc" };
}

/** The share of test links that score above the hundredth-best fixed non-link, on the graph of training links. */
async function hitsAt100(server, model, folder, scratch) {
  const { files, options } = undirected(folder);
  const rows = rowsOf(files.edges);
  const training = rows.filter(([, , split]) => split === "train");
  const known = await server.upload(
    "known",
    { ...files, edges: writeTable(scratch, "src,dst,split", training) },
    options,
  );
  async function scoresOf(listed) {
    const pairs = listed.filter(([, , split]) => split === "test").map(([src, dst]) => [src, dst]);
    const { predictions } = await server.post(`/v1/models/${model}/predict`, { dataset: known.id, pairs });
    return predictions.map(({ score }) => score);
  }
  const bar = (await scoresOf(rowsOf(path.join(folder, "negatives.csv.gz")))).sort((a, b) => b - a)[99];
  return mean((await scoresOf(rows)).map((score) => Number(score > bar)));
}

export const SETS = [
  graph("cora", "cora/csv", "acc", "0.815: GCN, Kipf and Welling"),
  graph("minesweeper", "minesweeper", "auc", "0.978†: LUOyk1999/tunedGNN"),
  graph("chameleon-filtered", "chameleon-filtered", "acc", "0.46†: over ten splits"),
  graph("counties.election", "counties", "r2", undefined, { target: "election" }),
  graph("counties.unemployment", "counties", "r2", undefined, { target: "unemployment" }),
  graph("facebook-pages", "facebook-pages/csv", "acc"),
  graph("humloc", "humloc/csv", "micro_f1"),
  graph("blogcatalog", "blogcatalog/csv", "micro_f1"),
  { name: "acm", path: "acm/csv", upload: typed, metric: "acc" },
  {
    name: "coauthor-physics",
    path: "coauthor-physics/coauthor_physics.npz",
    upload: (archive) => ({ files: { archive } }),
    metric: "acc",
  },
  distrust(false),
  distrust(true),
  drivers("dnf", "node-classification", "did_not_finish", "auc", "0.753: RelGNN, 0.846: KumoRFM-2, on RelBench"),
  drivers("top3", "node-classification", "qualifying", "auc", "0.857: RelGNN, 0.922: KumoRFM-2, on RelBench"),
  drivers("position", "node-regression", "position", "mae"),
  { ...graph("cora-links", "cora-links", "hits_100", "0.897†: NCNC", links()), test: hitsAt100 },
  graph("ca-grqc", "ca-grqc/csv", "auc", undefined, links()),
  {
    name: "movielens-small",
    path: "movielens-small/csv",
    upload: typed,
    task: links(["user", "rates", "movie"]),
    metric: "recall_20",
  },
  {
    name: "gowalla",
    path: "gowalla/interactions.csv.gz",
    upload: (file, scratch) => ({
      files: { "edges.user.likes.item": writeTable(scratch, "src,dst,split", rowsOf(file)) },
    }),
    task: links(),
    metric: "recall_20",
    published: "0.182: gusye1234/LightGCN-PyTorch",
  },
  {
    name: "qm9.homo",
    path: "qm9/csv/qm9.sdf.gz",
    upload: molecules,
    task: { target: "homo" },
    metric: "mae",
    published: "0.0013 hartree: SE(3)-Transformer, Fuchs et al., on six times the molecules",
  },
  {
    name: "lipophilicity",
    path: "lipophilicity/molecules.csv.gz",
    upload: molecules,
    task: { target: "logD" },
    metric: "mae",
    published: "0.47†: Chemprop",
  },
  {
    name: "bbb",
    path: "bbb/molecules.csv.gz",
    upload: molecules,
    task: { target: "penetrates" },
    metric: "auc",
    published: "0.92†: on Therapeutics Data Commons' split",
  },
];
