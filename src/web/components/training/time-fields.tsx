import type { JSX } from "preact";
import type { Choices } from "../../../spec/choices-reply.js";
import { ChoiceField, TextField } from "../fields.js";
import type { SettingsProps } from "./job-request.js";

const needsTime = ({ task, refusal }: Choices): boolean =>
  task?.asOf !== undefined ||
  Boolean(refusal?.errors?.some(({ pointer }) => /^\/task\/(asOf|after)$/.test(pointer ?? "")));

/** Shown once the server has found that the examples have times, or has asked for one of these. */
export function TimeFields(props: SettingsProps & { choices?: Choices; hasTarget: boolean }): JSX.Element | null {
  const { settings, onChange, choices, hasTarget } = props;
  const { asOf, after, labelDelay } = settings;
  if (!(asOf || after || labelDelay || (choices && needsTime(choices)))) return null;
  return (
    <fieldset class="stack field-group">
      <legend>Time</legend>
      <ChoiceField
        label="Read the graph"
        value={asOf}
        onChange={(value) => onChange({ asOf: value })}
        choices={[
          ["", "Automatic"],
          ["own", "As of each example's own time"],
          ["end", "At the end of the data"],
        ]}
        hint={asOf === "end" ? "This suits only targets that are not about the future" : undefined}
      />
      {hasTarget && (
        <div class="fields">
          <TextField
            label="Judge after"
            value={after}
            onChange={(value) => onChange({ after: value })}
            placeholder="Such as 30d"
            hint="Added to each example's time"
          />
          <TextField
            label="Target known after"
            value={labelDelay}
            onChange={(value) => onChange({ labelDelay: value })}
            placeholder="Such as 7d"
            hint="It is then an input of later examples"
          />
        </div>
      )}
    </fieldset>
  );
}
