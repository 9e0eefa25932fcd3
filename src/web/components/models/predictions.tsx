import type { JSX } from "preact";
import type { Prediction } from "../../../spec/prediction.js";
import { figure } from "../../wording.js";
import { Table } from "../table.js";

const LIKELIEST = 3;

export const subjectOf = ({ id = "", src, dst }: Prediction): string => (src === undefined ? id : `${src} → ${dst}`);

/** A time of the user's data, in UTC as it is there, without the zeros at its end. */
export const shortTime = (time: string): string =>
  time.replace(/T00:00:00\.000Z$/, "").replace(/T(.+?)(\.000)?Z$/, " $1");

/** Names, each with a figure: partners' scores, targets' values or the likeliest classes' probabilities. */
function figuresOf({ top, values, intervals = {}, probabilities = {} }: Prediction): [string, string][] {
  if (top) return top.map(({ id, score }) => [id, figure(score)]);
  const range = (target: string): string =>
    Object.hasOwn(intervals, target) ? ` (${intervals[target].map(figure).join(" to ")})` : "";
  if (values) return Object.entries(values).map(([target, value]) => [target, figure(value) + range(target)]);
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  return likeliest.slice(0, LIKELIEST).map(([name, probability]) => [name, `${(100 * probability).toFixed(1)}%`]);
}

function Answer({ prediction }: { prediction: Prediction }): JSX.Element {
  const { error, label, labels, score, top, set, window, unusual, fallback } = prediction;
  const verdict =
    label ?? (labels && (labels.join(", ") || "No label")) ?? (score === undefined ? undefined : figure(score));
  return (
    <>
      <div class="answer">
        {verdict && <b>{verdict}</b>}
        {figuresOf(prediction).map(([name, value]) => (
          <span key={name} class="chip">
            {name} <span class="quiet">{value}</span>
          </span>
        ))}
      </div>
      {error && <span class="refusal">{error.detail}</span>}
      {top?.length === 0 && <small>Nothing is left to list.</small>}
      {set && <small>Cannot be ruled out: {set.join(", ") || "none"}</small>}
      {window && (
        <small>
          For the time after {shortTime(window.from)}, up to {shortTime(window.to)}
        </small>
      )}
      {fallback && <small>The model knows nothing of this id, so these are the most linked.</small>}
      {unusual && <small class="unusual">Unusual: its input is far from the training data.</small>}
    </>
  );
}

export function Predictions({ predictions }: { predictions: Prediction[] }): JSX.Element {
  return (
    <Table<Prediction>
      folds
      label="Predictions"
      rows={predictions}
      columns={[
        { title: "For", cell: (prediction) => <span class="asked">{subjectOf(prediction)}</span> },
        { title: "Prediction", cell: (prediction) => <Answer prediction={prediction} /> },
      ]}
    />
  );
}
