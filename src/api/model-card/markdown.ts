// A model's card as a page of Markdown. Names and messages come from users' data, so all of them pass through `text`.
import { BASELINE_NOTES } from "../../spec/baselines.js";
import { SPLITS } from "../../spec/defaults/split.js";
import type { ModelCard } from "../../spec/model-card.js";

/** Of columns, classes and what mattered. The JSON form has them all. */
const MOST_NAMED = 15;

/** Stays text on one line. An address is broken at its punctuation, since some readers would make a link of it. */
const text = (value: unknown): string =>
  String(value)
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, " ")
    .trim()
    .replace(/[\\`*_[\]<>|&~#$@!]|:(?=\/)|(?<=www)\.|(?<=^\d+)[.)](?!\d)|^[-+=](?!\d)/gi, "\\$&");

const figure = (value?: number | null): string => (typeof value === "number" ? `${Number(value.toPrecision(4))}` : "–");
const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`;

function named(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).map(text).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

const table = (header: string[], rows: string[][]): string =>
  [header.map(text), header.map(() => "---"), ...rows.map((row) => row.map(text))]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

/** Nothing if it has no paragraph. */
function section(title: string, ...paragraphs: (string | false | undefined)[]): string[] {
  const kept = paragraphs.flatMap((paragraph) => paragraph || []);
  return kept.length > 0 ? [`## ${title}`, ...kept] : [];
}

function subjectOf({ task = {} }: ModelCard): string {
  const { forecast, target, relation, nodeType } = task;
  if (forecast) {
    const { of, table, column, window } = forecast;
    return text(
      `the ${of} of ${column ? `${column} in ` : ""}${table} over the next ${window}, for each of ${nodeType}`,
    );
  }
  return target === undefined ? `the links ${text(relation?.join(" "))}` : named([target].flat());
}

function summary(card: ModelCard): string {
  const { id, kind, members, createdAt } = card.model;
  const what = members > 1 ? `An ensemble of ${members} models, led by a ${kind},` : `A ${kind} model`;
  return `${text(what)} that predicts ${subjectOf(card)} (${text(card.task?.kind)}). It was stored on ${createdAt.slice(0, 10)} as ${text(id)}.`;
}

function dataSection({ data, inputs }: ModelCard): string[] {
  const counts = Object.entries(data?.counts ?? {}).map(([name, count]) => `${name}: ${count}`);
  return section(
    "Data",
    data !== null && `It was trained on version ${data.version} of ${text(data.name)} (${counts.join(", ")}).`,
    ...inputs.map(({ nodeType, columns }) => `Of each ${text(nodeType)} it reads ${named(columns)}.`),
  );
}

function splitSection({ split = {} }: ModelCard): string[] {
  const sizes = SPLITS.flatMap((part) => {
    const { fraction, count, from } = split[part] ?? {};
    if (from !== undefined) return `${part} from ${text(from)}`;
    return fraction === undefined && count === undefined ? [] : `${part} ${count ?? percent(fraction ?? 0)}`;
  });
  const column = split.column ? `, by the column ${text(split.column)}` : "";
  return section(
    "Split",
    `The split is of kind ${text(split.kind)}${column}${sizes.length > 0 ? `: ${sizes.join(", ")}` : ""}.`,
  );
}

function scoreSection({ scores, baselines = {}, task }: ModelCard): string[] {
  const parts = SPLITS.filter((part) => scores[part]);
  const rows = [
    ...parts.map((part) => ({ title: `Model, ${part}`, values: scores[part] ?? {} })),
    ...Object.entries(baselines).map(([name, values]) => ({
      title: `Baseline ${name}, ${parts.at(-1)}: ${BASELINE_NOTES[name] ?? name}`,
      values,
    })),
  ];
  // Each of many targets has scores of its own, with a slash in their names.
  const names = [...new Set(parts.flatMap((part) => Object.keys(scores[part] ?? {})))].filter(
    (name) => !name.includes("/"),
  );
  const cells = rows.map(({ title, values }) => [title, ...names.map((name) => figure(values[name]))]);
  return section("Scores", table(["", ...names], cells), `Its best epoch was chosen by ${text(task?.metric)}.`);
}

function importanceSection({ importance = [] }: ModelCard): string[] {
  const rows = importance.slice(0, MOST_NAMED).map(({ column, nodeType, relation, drop }) => {
    const owner = relation ?? nodeType;
    return [
      column === undefined ? `The relation ${relation}` : `${column}${owner ? `, of ${owner}` : ""}`,
      figure(drop),
    ];
  });
  return section("What mattered", rows.length > 0 && table(["Input", "Validation score lost without it"], rows));
}

function calibrationSection({ threshold, coverage, curves }: ModelCard): string[] {
  const bins = (curves?.reliability ?? []).map(({ probability, frequency, count }) => [
    percent(probability),
    percent(frequency),
    `${count}`,
  ]);
  const answers = coverage?.size === undefined ? "intervals" : "sets";
  return section(
    "Calibration",
    threshold && `It answers ${text(threshold.class)} from a probability of ${figure(threshold.probability)}.`,
    coverage &&
      `Its ${percent(coverage.level)} ${answers} held the truth for ${percent(coverage.reached)} of ${coverage.count} test values.`,
    bins.length > 0 && table(["Probability given", "How often it was right", "Examples"], bins),
  );
}

export function cardMarkdown(card: ModelCard): string {
  const { name, version } = card.model;
  const paragraphs = [
    `# ${text(name)}, version ${version}`,
    summary(card),
    ...[dataSection, splitSection, scoreSection, importanceSection, calibrationSection].flatMap((write) => write(card)),
    ...section("Limits", card.limits.map((limit) => `- ${text(limit)}`).join("\n")),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
