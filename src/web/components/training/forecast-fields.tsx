import type { JSX } from "preact";
import { ChoiceField, TextField } from "../fields.js";
import { FilterFields } from "./filter-fields.js";
import { changeDraft, type ForecastDraft } from "./forecast-draft.js";
import { columnsFor, type ForecastSource, type Route } from "./forecast-sources.js";

const MEASURES: [ForecastDraft["of"], string][] = [
  ["count", "Count"],
  ["sum", "Sum"],
  ["mean", "Mean"],
  ["min", "Minimum"],
  ["max", "Maximum"],
  ["list", "List"],
];

interface Props {
  sources: ForecastSource[];
  draft: ForecastDraft;
  onChange(draft: ForecastDraft): void;
}

function routeName({ nodeType, path }: Route, routes: Route[]): string {
  const isAmbiguous = routes.filter((other) => other.nodeType === nodeType).length > 1;
  return isAmbiguous ? `${nodeType}, by ${path.join(" → ")}` : nodeType;
}

export function ForecastFields({ sources, draft, onChange }: Props): JSX.Element {
  const { source, route, of, column } = draft;
  const change = (changes: Partial<ForecastDraft>): void => onChange(changeDraft(draft, changes));
  return (
    <fieldset class="stack field-group">
      <legend>Forecast</legend>
      <div class="fields">
        <ChoiceField
          label="Rows of"
          value={`${sources.indexOf(source)}`}
          onChange={(place) => change({ source: sources[Number(place)] })}
          choices={sources.map(({ table }, place) => [`${place}`, table])}
        />
        <ChoiceField
          label="For each of"
          value={`${source.routes.indexOf(route)}`}
          onChange={(place) => change({ route: source.routes[Number(place)] })}
          choices={source.routes.map((one, place) => [`${place}`, routeName(one, source.routes)])}
        />
      </div>
      <div class="fields">
        <ChoiceField
          label="Measure"
          value={of}
          onChange={(name) => change({ of: name as ForecastDraft["of"] })}
          choices={MEASURES.filter(([name]) => name === "count" || columnsFor(name, source, route).length > 0)}
        />
        {column !== undefined && (
          <ChoiceField
            label="Of column"
            value={column}
            onChange={(name) => change({ column: name })}
            choices={columnsFor(of, source, route).map((name) => [name, name])}
          />
        )}
      </div>
      <div class="fields">
        <TextField
          label="Window"
          value={draft.window}
          onChange={(window) => change({ window })}
          hint="Such as 12h, 30d or 4w"
        />
        {of !== "list" && (
          <TextField
            label="Above"
            value={draft.above}
            onChange={(above) => change({ above })}
            placeholder="Optional"
            hint="For a yes or a no"
          />
        )}
      </div>
      <TextField
        label="Active within"
        value={draft.active}
        onChange={(active) => change({ active })}
        placeholder="Optional"
        hint="Learn only from those with a row this recently, such as 90d"
      />
      <FilterFields columns={source.columns} filters={draft.filters} onChange={(filters) => change({ filters })} />
    </fieldset>
  );
}
