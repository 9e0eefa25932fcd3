// Which metrics share a chart. One job gets a line for each metric of a chart; several get a line each.
import type { JSX } from "preact";
import type { Curve, History } from "../use-histories.js";
import { scoreName } from "../wording.js";
import { type Line, LineChart } from "./line-chart.js";

interface Panel {
  title: string;
  /** Each line's label, by metric. */
  labels: Record<string, string>;
  scale?: number;
}

const metricsOf = (histories: History[]): string[] => [
  ...new Set(histories.flatMap(({ step, epoch }) => [...step.keys(), ...epoch.keys()])),
];

function panelsFor(histories: History[]): Panel[] {
  const metrics = metricsOf(histories);
  const scores = metrics.flatMap((metric) => /^val_(?!loss$)([^/]+)$/.exec(metric)?.[1] ?? []);
  const layers = metrics.filter((metric) => metric.startsWith("num_nodes/"));
  // Several jobs may differ in depth.
  const output = histories.length === 1 ? layers.length - 1 : undefined;
  const layerName = (layer: number): string => (layer === 0 ? "input" : layer === output ? "output" : `layer ${layer}`);
  const scorePanels = ["loss", ...scores].map((score) => ({
    title: scoreName(score),
    labels: { [`train_${score}`]: "training", [`val_${score}`]: "validation" },
  }));
  return [
    ...scorePanels,
    {
      title: "Vertices for each layer",
      labels: Object.fromEntries(layers.map((_, layer) => [`num_nodes/${layer}`, layerName(layer)])),
    },
    {
      title: "Step time (ms)",
      scale: 1000,
      labels: { iter_time: "whole step", sample_time: "sampling", forward_backward_time: "forward and backward" },
    },
    { title: "Cache misses (%)", scale: 100, labels: { cache_miss: "feature rows" } },
    { title: "History staleness (steps)", labels: { history_staleness: "mean age" } },
  ];
}

/** Step events are thinned to ten a second, so a quick job's epochs may give the finer curve. */
function curveOf(history: History, metric: string, scale = 1): Curve | undefined {
  const [step, epoch] = [history.step.get(metric), history.epoch.get(metric)];
  const curve = (epoch?.steps.length ?? 0) >= (step?.steps.length ?? 0) ? epoch : step;
  return curve && { steps: [...curve.steps], values: curve.values.map((value) => value && value * scale) };
}

function chartsOfOne(history: History, { title, labels, scale }: Panel): [string, Line[]][] {
  const lines = Object.entries(labels).flatMap(([metric, label], colour) => {
    const curve = curveOf(history, metric, scale);
    return curve ? [{ ...curve, label, colour }] : [];
  });
  return [[title, lines]];
}

function chartsOfSeveral(histories: History[], names: string[], { title, labels, scale }: Panel): [string, Line[]][] {
  return Object.entries(labels).map(([metric, label]) => [
    `${title}: ${label}`,
    histories.flatMap((history, colour) => {
      const curve = curveOf(history, metric, scale);
      return curve ? [{ ...curve, label: names[colour], colour }] : [];
    }),
  ]);
}

/** `names` are for several jobs. */
export function Curves({ histories, names }: { histories: History[]; names?: string[] }): JSX.Element {
  const charts = panelsFor(histories).flatMap((panel) =>
    names ? chartsOfSeveral(histories, names, panel) : chartsOfOne(histories[0], panel),
  );
  return (
    <div class="charts">
      {charts.map(([title, lines]) => lines.length > 0 && <LineChart key={title} title={title} lines={lines} />)}
    </div>
  );
}
