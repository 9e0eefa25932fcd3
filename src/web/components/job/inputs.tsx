// A figure for each of a model's inputs.
import type { JSX } from "preact";
import type { Drift, Importance } from "../../../spec/job-result.js";
import { figure, scoreName } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";
import "../../styles/jobs.css";

type Row = [input: string, value: number];

function inputName({ column, nodeType, relation }: Omit<Importance, "drop">): string {
  if (column === undefined) return `${relation} (all its edges)`;
  const holder = relation ?? nodeType;
  return holder ? `${holder}.${column}` : column;
}

/** `full` is the value whose bar fills its cell. */
function InputBars(props: { label: string; title: string; rows: Row[]; full: number }): JSX.Element {
  const { label, title, rows, full } = props;
  const bar = ([, value]: Row): JSX.Element => (
    <span class="input-bar">
      <i style={{ width: `${(100 * Math.max(0, value)) / full}%` }} />
    </span>
  );
  return (
    <Table<Row>
      folds
      label={label}
      rows={rows}
      columns={[
        { title: "Input", cell: ([input]) => <div class="setting">{input}</div> },
        { title, class: "number", cell: ([, value]) => figure(value) },
        { title: "", cell: bar },
      ]}
    />
  );
}

export function ImportanceCard({ importance, metric }: { importance: Importance[]; metric: string }): JSX.Element {
  const rows = importance.map((input): Row => [inputName(input), input.drop]);
  return (
    <Card
      title="What matters"
      about={`How much worse the validation score (${scoreName(metric)}) is without each input.`}
    >
      <InputBars label="Importance" title="Worse by" rows={rows} full={Math.max(0, importance[0].drop) || 1} />
    </Card>
  );
}

export function DriftCard({ drift }: { drift: Drift[] }): JSX.Element {
  const rows = drift.map((input): Row => [inputName(input), input.distance]);
  return (
    <Card title="Drift" about="How far each input has moved since training, from 0 for not at all to 1.">
      <InputBars label="Drift" title="Distance" rows={rows} full={1} />
    </Card>
  );
}
