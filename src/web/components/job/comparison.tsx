import type { JSX } from "preact";
import type { Comparison } from "../../../spec/comparison.js";
import { figure, scoreName } from "../../wording.js";
import { Card } from "../card.js";
import { Facts } from "../facts.js";

const VERDICTS = { "no-worse": "No worse", worse: "Worse", "too-few": "Too few examples", unknown: "Unknown" };

export function ComparisonCard({ comparison }: { comparison: Comparison }): JSX.Element {
  const { model, verdict, detail, examples, metric, score, comparedScore } = comparison;
  return (
    <Card title="Beside the stored model" about={detail}>
      <Facts
        facts={{
          Verdict: VERDICTS[verdict],
          Examples: figure(examples),
          "This model": metric && `${scoreName(metric)} ${figure(score)}`,
          "The stored model": metric && `${scoreName(metric)} ${figure(comparedScore)}`,
        }}
      />
      <a href={`#/models/${model}`}>See the stored model</a>
    </Card>
  );
}
