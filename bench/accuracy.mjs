// One table of test scores, over the datasets of accuracy-sets.mjs that a folder holds.
// node bench/accuracy.mjs DATA_FOLDER [--search 5m] [--only cora,f1.dnf] [--seeds 3] [--job JSON]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { SETS } from "./accuracy-sets.mjs";
import { describeMachine, mean } from "./figures.mjs";
import { withServer } from "./server.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    search: { type: "string" },
    only: { type: "string" },
    seeds: { type: "string", default: "1" },
    // Other fields of each job.
    job: { type: "string", default: "{}" },
  },
});
const [folder] = positionals;
const seeds = Number(options.seeds);
const otherFields = JSON.parse(options.job);
const DASH = "–";

function quit(message) {
  console.error(message);
  process.exit(2);
}

function secondsOf(duration) {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(duration) ?? [];
  if (!(amount > 0)) quit(`--search is "${duration}". Give a duration, such as 90s or 5m.`);
  return amount * ({ m: 60, h: 3600 }[unit] ?? 1);
}

function chosenSets() {
  const found = SETS.filter((set) => fs.existsSync(path.join(folder, set.path)));
  if (found.length === 0) quit(`${folder} holds no known dataset. Name the folder that holds such as ${SETS[0].path}.`);
  const only = options.only?.split(",");
  const isNamed = ({ name }, word) => name === word || name.startsWith(`${word}.`);
  const stray = only?.find((word) => !found.some((set) => isNamed(set, word)));
  if (stray !== undefined) quit(`${folder} has no "${stray}". It has ${found.map(({ name }) => name).join(", ")}.`);
  return found.filter((set) => only?.some((word) => isNamed(set, word)) ?? true);
}

const figure = (value) => value.toPrecision(value < 1 ? 3 : 4);

function spread(scores) {
  if (!scores.every(Number.isFinite)) return DASH;
  const centre = mean(scores);
  const deviation = Math.sqrt(mean(scores.map((score) => (score - centre) ** 2)));
  return scores.length > 1 ? `${figure(centre)} ± ${deviation.toPrecision(1)}` : figure(centre);
}

function bestBaseline(runs, metric) {
  const sign = ["mae", "rmse"].includes(metric) ? -1 : 1;
  const [best] = Object.keys(runs[0].baselines)
    .map((name) => ({ name, score: mean(runs.map(({ baselines }) => baselines[name]?.[metric] ?? Number.NaN)) }))
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => sign * (b.score - a.score));
  return best ? `${figure(best.score)}: ${best.name}` : DASH;
}

/** A refused request's message holds the server's problem, as JSON. */
function reasonOf({ message }) {
  const detail = /"detail":("(?:[^"\\]|\\.)*")/.exec(message)?.[1];
  return detail ? JSON.parse(detail) : message;
}

/** A set's cells, by heading. What the server refuses stays a dash, and is explained in `notes`. */
async function measure(server, set, scratch, notes) {
  const { name, metric, published = DASH } = set;
  const source = path.resolve(folder, set.path);
  const row = { Data: name, Metric: metric, Published: published };

  async function overSeeds(dataset, fields) {
    const task = { ...set.task, ...otherFields.task };
    const runs = [];
    for (let seed = 0; seed < seeds; seed++) {
      const began = performance.now();
      const { result } = await server.run({ ...fields, ...otherFields, task, dataset, seed });
      const seconds = (performance.now() - began) / 1000;
      const score = set.test ? await set.test(server, result.model, source, scratch) : result.metrics.test?.[metric];
      runs.push({ seconds, score, baselines: result.baselines ?? {} });
    }
    return {
      runs,
      score: spread(runs.map(({ score }) => score)),
      seconds: mean(runs.map(({ seconds }) => seconds)).toFixed(1),
    };
  }

  let heading = "Default";
  try {
    const upload = set.upload(source, scratch);
    const { id } = await server.upload(name.replace(".", "-"), upload.files, upload.options);
    const plain = await overSeeds(id, { baselines: true });
    Object.assign(row, {
      Default: plain.score,
      Seconds: plain.seconds,
      "Best baseline": bestBaseline(plain.runs, metric),
    });
    if (!search) return row;
    heading = "Search";
    const searched = await overSeeds(id, { search });
    Object.assign(row, { Search: searched.score, "Search seconds": searched.seconds });
  } catch (error) {
    row[heading] = `${DASH} (${notes.push(`${name}: ${reasonOf(error)}`)})`;
  }
  return row;
}

/** In Markdown. */
function printTable(headings, rows) {
  const lines = [headings, ...rows.map((row) => headings.map((heading) => row[heading] ?? DASH))];
  const widths = headings.map((_, c) => Math.max(...lines.map((cells) => cells[c].length)));
  const rule = widths.map((width) => "-".repeat(width));
  for (const cells of lines.toSpliced(1, 0, rule))
    console.log(`| ${cells.map((cell, c) => cell.padEnd(widths[c])).join(" | ")} |`);
}

if (positionals.length !== 1) quit("Name one folder, which holds a folder for each dataset.");
if (!Number.isInteger(seeds) || seeds < 1) quit(`--seeds is "${options.seeds}". Give a whole number, from 1.`);
const search = options.search === undefined ? undefined : { seconds: secondsOf(options.search) };
const sets = chosenSets();

describeMachine();
const rows = [];
const notes = [];
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-accuracy-"));
try {
  await withServer(async (server) => {
    for (const set of sets) {
      rows.push(await measure(server, set, scratch, notes));
      console.error(JSON.stringify(rows.at(-1)));
    }
  });
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
const ofSearch = search ? ["Search", "Search seconds"] : [];
printTable(["Data", "Metric", "Default", "Seconds", ...ofSearch, "Best baseline", "Published"], rows);
for (const [i, note] of notes.entries()) console.log(`(${i + 1}) ${note}`);
if (rows.some(({ Published }) => Published.includes("†"))) console.log("† was not checked against its source.");
