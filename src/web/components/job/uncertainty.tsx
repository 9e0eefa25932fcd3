// How far a model's probabilities, intervals and sets can be trusted.
import type { JSX } from "preact";
import type { Coverage, Curves, Threshold } from "../../../spec/uncertainty.js";
import { SharePlot } from "../../charts/share-plot.js";
import { figure } from "../../wording.js";
import { Card } from "../card.js";
import { Facts } from "../facts.js";

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const classesOf = (curves: Curves): string =>
  curves.class === undefined ? "All classes are pooled." : `For the class "${curves.class}".`;

export function PrecisionRecallCard({ curves, threshold }: { curves: Curves; threshold?: Threshold }): JSX.Element {
  const points = curves.precisionRecall.map((point) => ({
    x: point.recall,
    y: point.precision,
    note: `From ${figure(point.threshold)}: precision ${figure(point.precision)}, recall ${figure(point.recall)}`,
  }));
  return (
    <Card title="Precision against recall" about={`${classesOf(curves)} Each point is a threshold.`}>
      <SharePlot xTitle="Recall" yTitle="Precision" points={points} />
      {threshold && (
        <Facts
          facts={{
            Threshold: figure(threshold.probability),
            "Precision in validation": threshold.validation && figure(threshold.validation.precision),
            "Recall in validation": threshold.validation && figure(threshold.validation.recall),
          }}
        />
      )}
    </Card>
  );
}

export function ReliabilityCard({ curves }: { curves: Curves }): JSX.Element {
  const points = curves.reliability.map(({ probability, frequency, count }) => ({
    x: probability,
    y: frequency,
    note: `Of ${figure(count)} near ${figure(probability)}, ${percent(frequency)} came true`,
  }));
  return (
    <Card title="Reliability" about={`${classesOf(curves)} On the dashed line, probabilities mean what they say.`}>
      <SharePlot xTitle="Stated probability" yTitle="Share that came true" points={points} hasDiagonal />
    </Card>
  );
}

export function CoverageCard({ coverage }: { coverage: Coverage }): JSX.Element {
  const { level, reached, width, size } = coverage;
  const kind = size === undefined ? "Intervals" : "Sets of classes";
  return (
    <Card title={kind} about={`How they did on the test part, when asked to cover ${percent(level)}.`}>
      <Facts
        facts={{
          Covered: percent(reached),
          "Mean width": width === undefined ? undefined : figure(width),
          "Mean size": size === undefined ? undefined : figure(size),
        }}
      />
    </Card>
  );
}
