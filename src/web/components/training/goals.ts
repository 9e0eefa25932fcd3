// What a dataset could teach, from its report.
import { isIdLike } from "../../../spec/id-like.js";
import type { DatasetReport, NodeTypeReport } from "../../../spec/report.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { forecastSources } from "./forecast-sources.js";

export interface Goal {
  text: string;
  /** A forecast has none, since its own fields make it. */
  task?: TaskRequest;
  /** Whether the form may start with it. A column is not, unless the data marks it as the one to predict. */
  isUsual: boolean;
}

type Table = Pick<NodeTypeReport, "count" | "label" | "time" | "columns">;

function columnGoals({ count, label, time, columns }: Table, suffix: string, task: TaskRequest): Goal[] {
  return columns
    .filter((column) => !column.useless && !isIdLike(column, count) && !["text", "date"].includes(column.type))
    .filter(({ name }) => name !== time && name.toLowerCase() !== "split")
    .map(({ name }) => ({ text: name + suffix, task: { target: name, ...task }, isUsual: name === label }));
}

function moleculeGoals(molecules: NodeTypeReport): Goal[] {
  const goals = columnGoals(molecules, "", {});
  if (goals.length === 1) return [{ ...goals[0], isUsual: true }];
  const numeric = molecules.columns.filter(({ type, useless }) => type === "number" && !useless);
  const every = { text: "Every numeric property", task: { target: "*" }, isUsual: false };
  return numeric.length > 1 ? [...goals, every] : goals;
}

function graphGoals(report: DatasetReport): Goal[] {
  const isTyped = report.nodeTypes.length > 1;
  const uploaded = report.relations.filter(({ added, reference }) => !added && !reference);
  const ofNodes = report.nodeTypes.flatMap((nodes) =>
    [nodes.labels ?? [], nodes]
      .flat()
      .flatMap((table) =>
        columnGoals(table, isTyped ? ` of ${nodes.name}` : "", isTyped ? { nodeType: nodes.name } : {}),
      ),
  );
  const ofEdges = uploaded.flatMap((edges) => {
    const { src, name, dst } = edges;
    const plain = name === "edge" ? "edges" : name;
    return columnGoals(edges, ` of ${isTyped ? `${src} → ${name} → ${dst}` : plain}`, { relation: [src, name, dst] });
  });
  const links = uploaded.map(({ src, name, dst }) => ({
    text: name === "edge" ? "New links" : `New links: ${src} → ${name} → ${dst}`,
    task: { kind: "link-prediction", relation: [src, name, dst] },
    isUsual: true,
  }));
  const forecast = forecastSources(report).length > 0 ? [{ text: "A forecast", isUsual: true }] : [];
  return [...ofNodes, ...ofEdges, ...links, ...forecast];
}

/** Labels come first, then links and forecasts, and then any other column. */
export function goalsOf(report: DatasetReport): Goal[] {
  const goals = report.molecules ? moleculeGoals(report.nodeTypes[0]) : graphGoals(report);
  return goals.toSorted((a, b) => Number(b.isUsual) - Number(a.isUsual));
}
