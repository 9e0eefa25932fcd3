import type { JSX } from "preact";
import { withMoreOptions } from "../../more-options.js";
import { CheckField, ChoiceField, LinesField, parseObject } from "../fields.js";

export const OPTION_LABELS = {
  undirected: "Edges go both ways (undirected)",
  unknownNodes: "An edge to an unknown node",
  invalidRows: "A row that cannot be read",
};
const MORE = "Other options, as JSON";

export interface OptionValues {
  undirected?: boolean;
  unknownNodes?: string;
  invalidRows?: string;
  more?: string;
}

const LABELS = Object.fromEntries(Object.entries(OPTION_LABELS).map(([option, label]) => [`/${option}`, label]));

export function optionsOf({ more = "", ...fields }: OptionValues, corrections: object): object | Error {
  const others = parseObject(more, MORE);
  if (others instanceof Error) return others;
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  return withMoreOptions({ ...given, ...corrections }, others, LABELS);
}

interface Props {
  values: OptionValues;
  hasEdges: boolean;
  /** What a blank choice means. */
  byDefault: string;
  onChange(values: OptionValues): void;
}

/** The options that speak of the whole upload. */
export function OptionFields({ values, hasEdges, byDefault, onChange }: Props): JSX.Element {
  const { undirected = false, unknownNodes = "", invalidRows = "", more = "" } = values;
  return (
    <>
      {hasEdges && (
        <CheckField
          label={OPTION_LABELS.undirected}
          value={undirected}
          onChange={(isTicked) => onChange({ ...values, undirected: isTicked })}
        />
      )}
      <details>
        <summary>More options</summary>
        <div class="stack">
          <div class="fields">
            <ChoiceField
              label={OPTION_LABELS.unknownNodes}
              value={unknownNodes}
              onChange={(choice) => onChange({ ...values, unknownNodes: choice })}
              choices={[
                ["", byDefault],
                ["drop", "Drop the edge"],
                ["create", "Create the node"],
              ]}
            />
            <ChoiceField
              label={OPTION_LABELS.invalidRows}
              value={invalidRows}
              onChange={(choice) => onChange({ ...values, invalidRows: choice })}
              choices={[
                ["", byDefault],
                ["skip", "Skip the row"],
              ]}
            />
          </div>
          <LinesField
            label={MORE}
            value={more}
            onChange={(text) => onChange({ ...values, more: text })}
            placeholder='{"encoding": "windows-1252", "dateOrder": "day-first"}'
          />
        </div>
      </details>
    </>
  );
}
