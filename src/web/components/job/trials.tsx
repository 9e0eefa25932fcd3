import type { JSX } from "preact";
import type { Trial } from "../../../spec/job-result.js";
import { duration, figure, scoreName } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";
import "../../styles/jobs.css";

const changesOf = ({ changes }: Trial): string =>
  Object.entries(changes)
    .map(([path, value]) => `${path} ${JSON.stringify(value)}`)
    .join(", ") || "The default";

/** `chosen` are the numbers of those that the model is made of. They come first, and then the latest. */
export function Trials({
  trials,
  chosen = [],
  metric,
}: {
  trials: Trial[];
  chosen?: number[];
  metric: string;
}): JSX.Element {
  const isChosen = ({ number }: Trial): number => Number(chosen.includes(number));
  return (
    <Card title="Trials" about="Each is scored on the validation part alone.">
      <Table<Trial>
        label="Trials"
        folds
        rows={[...trials].sort((a, b) => isChosen(b) - isChosen(a) || b.number - a.number)}
        columns={[
          { title: "Trial", class: "number", cell: ({ number }) => number },
          { title: scoreName(metric), class: "number", cell: ({ val }) => figure(val[metric]) },
          { title: "Took", class: "number minor", cell: ({ seconds }) => duration(seconds) },
          { title: "Status", cell: (trial) => (isChosen(trial) ? "in the model" : trial.status) },
          {
            title: "Changes",
            cell: (trial) => (
              <div class="setting">
                {changesOf(trial)}
                {trial.error && <small>{trial.error}</small>}
              </div>
            ),
          },
        ]}
      />
    </Card>
  );
}
