import type { JSX } from "preact";
import type { Prediction } from "../../spec/prediction.js";
import { figure } from "../wording.js";
import { Table } from "./table.js";

const LIKELIEST = 3;

/** Names, each with a figure: partners' scores, targets' values or the likeliest classes' probabilities. */
function figuresOf({ top, values, probabilities = {} }: Prediction): [string, string][] {
  if (top) return top.map(({ id, score }) => [id, figure(score)]);
  if (values) return Object.entries(values).map(([target, value]) => [target, figure(value)]);
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  return likeliest.slice(0, LIKELIEST).map(([name, probability]) => [name, `${(100 * probability).toFixed(1)}%`]);
}

function answerOf(prediction: Prediction): JSX.Element {
  const { error, label, labels, score } = prediction;
  if (error) return <span class="refusal">{error.detail}</span>;
  const verdict =
    label ?? (labels && (labels.join(", ") || "No label")) ?? (score === undefined ? undefined : figure(score));
  return (
    <div class="answer">
      {verdict && <b>{verdict}</b>}
      {figuresOf(prediction).map(([name, value]) => (
        <span key={name} class="chip">
          {name} <span class="quiet">{value}</span>
        </span>
      ))}
    </div>
  );
}

export function Predictions({ predictions }: { predictions: Prediction[] }): JSX.Element {
  return (
    <Table<Prediction>
      folds
      label="Predictions"
      rows={predictions}
      columns={[
        {
          title: "For",
          cell: ({ id, src, dst }) => <span class="asked">{src === undefined ? id : `${src} → ${dst}`}</span>,
        },
        { title: "Prediction", cell: answerOf },
      ]}
    />
  );
}
