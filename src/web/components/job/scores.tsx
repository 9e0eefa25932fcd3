import type { JSX } from "preact";
import type { JobResult } from "../../../spec/job-result.js";
import { lowerIsBetter } from "../../../spec/metrics.js";
import { figure, scoreName } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";

type Scores = Record<string, number | null>;
type Props = Pick<JobResult, "metrics" | "baselines"> & { metric: string };

const BASELINES: Record<string, string> = {
  majority: "Commonest class",
  mean: "Mean value",
  last: "Same as last time",
  mlp: "Without the graph",
  neighborMeans: "Neighbours' means",
  fingerprint: "Fingerprints",
  popular: "Most popular",
  frequent: "Earlier partners first",
  neighbors: "Neighbours in common",
};
const SPLITS = { test: "Test", val: "Validation", train: "Training" };

/** The model's score and the baselines', as bars from zero. */
function Bars({ metric, rivals }: { metric: string; rivals: [string, Scores][] }): JSX.Element {
  const longest = Math.max(...rivals.map(([, scores]) => scores[metric] ?? 0)) || 1;
  return (
    <dl class="bars">
      {rivals.map(([name, scores], place) => (
        <div key={name} class={place === 0 ? "own" : undefined}>
          <dt>{name}</dt>
          <dd>
            <i style={{ width: `${(80 * Math.max(0, scores[metric] ?? 0)) / longest}%` }} />
            {figure(scores[metric])}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function ScoresCard({ metric, metrics = {}, baselines = {} }: Props): JSX.Element | null {
  const splits = (["test", "val", "train"] as const).flatMap((split): [string, Scores][] =>
    metrics[split] ? [[SPLITS[split], metrics[split]]] : [],
  );
  if (splits.length === 0) return null;
  const [[reported, scored]] = splits;
  const others = Object.entries(baselines).map(([name, scores]): [string, Scores] => [BASELINES[name] ?? name, scores]);
  const direction = lowerIsBetter(metric) ? "Lower" : "Higher";
  return (
    <Card
      title="Scores"
      about={
        others.length > 0
          ? `${scoreName(metric)} on the ${reported.toLowerCase()} split. ${direction} is better.`
          : undefined
      }
    >
      {others.length > 0 && <Bars metric={metric} rivals={[["This model", scored], ...others]} />}
      <Table<string>
        folds
        label="Scores"
        rows={Object.keys(scored)}
        columns={[
          { title: "Score", cell: scoreName },
          ...[splits[0], ...others, ...splits.slice(1, 2)].map(([title, scores], place) => ({
            title,
            class: place > 0 ? ("number minor" as const) : ("number" as const),
            cell: (name: string) => figure(scores[name]),
          })),
        ]}
      />
    </Card>
  );
}

export function TargetsCard({ targets }: { targets: Record<string, Scores> }): JSX.Element {
  return (
    <Card title="Each target">
      <Table<[string, Scores]>
        folds
        label="Targets"
        rows={Object.entries(targets)}
        columns={[
          { title: "Target", cell: ([name]) => name },
          ...[...new Set(Object.values(targets).flatMap(Object.keys))].map((name) => ({
            title: scoreName(name),
            class: "number" as const,
            cell: ([, scores]: [string, Scores]) => figure(scores[name]),
          })),
        ]}
      />
    </Card>
  );
}
