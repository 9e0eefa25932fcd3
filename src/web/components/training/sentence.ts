// What a task predicts, in plain words.
import type { Condition, ForecastRequest, Where } from "../../../spec/requests/forecast.js";
import type { TaskRequest } from "../../../spec/requests/task.js";

const UNITS: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day", w: "week" };
const AMOUNTS: Record<string, string> = { sum: "total", mean: "mean", min: "lowest", max: "highest" };
const TESTS: Record<string, string> = { in: "is", not: "is not", above: "is above", below: "is below" };
const MOST_NAMED = 5;

function spanOf(duration: string): string {
  const count = duration.slice(0, -1);
  return `${count} ${UNITS[duration.slice(-1)]}${count === "1" ? "" : "s"}`;
}

function clausesOf(column: string, asked: Where[string]): string[] {
  const condition: Condition = typeof asked === "object" && asked !== null ? asked : { in: [asked] };
  return Object.entries(condition).map(([test, values]) => {
    const words = [values].flat().map((value) => value ?? "blank");
    return `${column} ${TESTS[test]} ${words.join(" or ")}`;
  });
}

function forecastSentence(nodeType: string | undefined, forecast: ForecastRequest): string {
  const { of, table, column, window, above, active, where = {} } = forecast;
  const who = `For each of the ${nodeType}${active ? ` with a row of ${table} in the last ${spanOf(active)}` : ""}`;
  const clauses = Object.entries(where).flatMap(([name, asked]) => clausesOf(name, asked));
  const rows = `its rows of ${table} in the next ${spanOf(window)}`;
  const counting = clauses.length > 0 ? ` Only rows count where ${clauses.join(" and ")}.` : "";
  if (of === "list") return `${who}, list the likeliest ${column} values in ${rows}.${counting}`;
  const amount = of === "count" ? `the number of ${rows}` : `the ${AMOUNTS[of]} ${column} of ${rows}`;
  return `${who}, predict ${above === undefined ? amount : `whether ${amount} is above ${above}`}.${counting}`;
}

/** Of a task whose defaults are filled in. */
export function sentenceOf(task: TaskRequest, ofMolecules: boolean): string {
  const { kind = "", nodeType, relation, target, forecast, after } = task;
  if (forecast) return forecastSentence(nodeType, forecast);
  if (relation && !target) return `Predict new "${relation[1]}" links from ${relation[0]} to ${relation[2]}.`;
  const names = [target ?? []].flat();
  const columns = names.length > MOST_NAMED ? `${names.length} columns` : names.join(", ");
  const subject = relation
    ? relation[1] === "edge"
      ? "edge"
      : `"${relation[1]}" edge`
    : nodeSubject(ofMolecules, nodeType);
  const form = kind.endsWith("-regression") ? "a number" : "a class";
  return `For each ${subject}, predict ${columns} as ${form}${after ? `, ${spanOf(after)} after its own time` : ""}.`;
}

function nodeSubject(ofMolecules: boolean, nodeType = "node"): string {
  if (ofMolecules) return "molecule";
  return nodeType === "node" ? nodeType : `"${nodeType}" node`;
}
