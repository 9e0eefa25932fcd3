import type { JSX } from "preact";
import type { ColumnReport } from "../../../spec/report.js";
import { ChoiceField, TextField } from "../fields.js";
import type { Filter } from "./forecast-draft.js";

const TESTS: [Filter["test"], string][] = [
  ["in", "is"],
  ["not", "is not"],
  ["above", "is above"],
  ["below", "is below"],
];

interface Props {
  columns: ColumnReport[];
  filters: Filter[];
  onChange(filters: Filter[]): void;
}

/** The conditions that a forecast's rows must meet. */
export function FilterFields({ columns, filters, onChange }: Props): JSX.Element | null {
  const single = columns.filter(({ width }) => width === 1);
  if (single.length === 0) return null;
  const change = (place: number, changes: Partial<Filter>): void =>
    onChange(filters.with(place, { ...filters[place], ...changes }));
  function commonest(column: string): string | undefined {
    const classes = single.find(({ name }) => name === column)?.classes;
    return classes && `Such as ${classes[0].value}`;
  }
  return (
    <>
      {filters.map(({ column, test, value }, place) => (
        <fieldset key={place} class="field-group row-filter">
          <legend>Filter {place + 1}</legend>
          <ChoiceField
            label="Column"
            value={column}
            onChange={(name) => change(place, { column: name })}
            choices={single.map(({ name }) => [name, name])}
          />
          <ChoiceField
            label="Condition"
            value={test}
            onChange={(name) => change(place, { test: name as Filter["test"] })}
            choices={TESTS}
          />
          <TextField
            label="Value"
            value={value}
            onChange={(text) => change(place, { value: text })}
            placeholder={commonest(column)}
          />
          <button type="button" onClick={() => onChange(filters.toSpliced(place, 1))}>
            Remove
          </button>
        </fieldset>
      ))}
      <div>
        <button type="button" onClick={() => onChange([...filters, { column: single[0].name, test: "in", value: "" }])}>
          Add a filter
        </button>
      </div>
    </>
  );
}
