// Tasks and models are told apart only through their tables.
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { MODELS } from "../../src/engine/models/kinds.js";
import { TASKS } from "../../src/engine/tasks/table.js";

const SOURCE = new URL("../../src", import.meta.url).pathname;
const TASK_KINDS = Object.values(TASKS).flatMap(({ kinds }) => Object.keys(kinds));

/** A name that is compared, switched on, or looked for in a list. A preset or an example only gives one. */
function comparisons(names: string[]): RegExp[] {
  const name = `"(${names.join("|")})"`;
  return [`[=!]== ${name}`, `${name} [=!]==`, `case ${name}`, `includes\\(${name}`, `${name}[^\\]]*\\]\\.includes`].map(
    (pattern) => new RegExp(pattern),
  );
}

const TASK_BRANCHES = [
  ...comparisons(TASK_KINDS),
  /[tT]ask\??\.kind\s*[=!]== ["A-Z]/,
  /kind\??\.(startsWith|split)\(/,
  /\b(is|asksFor)(Node|Link|Graph)s?(Task|Job)\b/,
  new RegExp(`TASKS\\.(${Object.keys(TASKS).join("|")})\\b`),
  /tasks\/\w+\/definition\.js/,
];
/** The importer makes molecules, and the dashboard may look at the fields of a reply. */
const MOLECULES_FOR_A_TASK = /report\.molecules|[ (!]molecules \?(?!\?)/;
const MODEL_BRANCHES = [...comparisons(Object.keys(MODELS)), /[mM]odel\??\.kind\s*[=!]== ["A-Z]/, /MODELS\.\w/];

function linesLike(patterns: RegExp[], ...skipped: string[]): string[] {
  const files = fs.readdirSync(SOURCE, { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => /\.tsx?$/.test(file) && !skipped.some((folder) => file.startsWith(folder)))
    .flatMap((file) =>
      fs
        .readFileSync(path.join(SOURCE, file), "utf8")
        .split("\n")
        .flatMap((line, i) => (patterns.some((one) => one.test(line)) ? [`${file}:${i + 1}: ${line.trim()}`] : [])),
    );
}

it.each([
  'if (spec.task.kind === "link-prediction") return;',
  'const ranks = kind !== "link-prediction";',
  'case "graph-regression":',
  'if (["node-regression", "x"].includes(kind)) return;',
  'const pools = kind?.startsWith("graph-");',
  "if (isLinkTask(task)) return;",
  "if (taskOf(task) === TASKS.link) return;",
])("takes %s for a branch on a task", (line) => {
  expect(TASK_BRANCHES.some((pattern) => pattern.test(line))).toBe(true);
});

it("finds no branch on a task's kind outside tasks/", () => {
  expect(linesLike(TASK_BRANCHES, "engine/tasks/")).toEqual([]);
  expect(linesLike([MOLECULES_FOR_A_TASK], "engine/tasks/", "datasets/", "web/")).toEqual([]);
});

it("finds no branch on a model's kind outside models/", () => {
  expect(MODEL_BRANCHES.some((pattern) => pattern.test('if (kind === "gat") return;'))).toBe(true);
  expect(linesLike(MODEL_BRANCHES, "engine/models/")).toEqual([]);
});

it("finds no task that imports from another's folder", () => {
  const borrowing = new RegExp(`from "\\.\\./(${Object.keys(TASKS).join("|")})/`);
  expect(linesLike([borrowing]).filter((line) => /^engine\/tasks\/\w+\//.test(line))).toEqual([]);
});
