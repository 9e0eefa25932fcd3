import type { JSX } from "preact";
import type { JobResult } from "../../../spec/job-result.js";
import { Confusion } from "../../charts/confusion.js";
import { Scatter } from "../../charts/scatter.js";
import { Card } from "../card.js";
import { ImportanceCard } from "./inputs.js";
import { Members } from "./members.js";
import { ScoresCard, TargetsCard } from "./scores.js";
import { CoverageCard, PrecisionRecallCard, ReliabilityCard } from "./uncertainty.js";

/** What a train job found. A model without a job has only its `metrics`. */
export function Results(props: Partial<JobResult> & { metric?: string }): JSX.Element | null {
  const { metric = "loss", metrics = {}, baselines, targets, confusion, scatter, members } = props;
  const { curves, threshold, coverage, importance = [] } = props;
  if (!(metrics.test ?? metrics.val ?? metrics.train)) return null;
  return (
    <div class="halves">
      <ScoresCard metric={metric} metrics={metrics} baselines={baselines} />
      {targets && <TargetsCard targets={targets} />}
      {confusion && (
        <Card title="Confusion matrix" about="A row for each actual class, and a column for each predicted one.">
          <Confusion {...confusion} />
        </Card>
      )}
      {scatter && (
        <Card title="Predicted against measured" about="A perfect model's points lie on the line.">
          <Scatter samples={scatter} />
        </Card>
      )}
      {curves && <PrecisionRecallCard curves={curves} threshold={threshold} />}
      {curves && <ReliabilityCard curves={curves} />}
      {importance.length > 0 && <ImportanceCard importance={importance} metric={metric} />}
      {coverage && <CoverageCard coverage={coverage} />}
      {members && <Members members={members} metric={metric} />}
    </div>
  );
}
