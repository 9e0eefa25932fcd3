import type { JSX } from "preact";
import { CheckField, LinesField, TextField } from "../fields.js";
import { MORE, type SettingsProps } from "./job-request.js";

/** How long to train and what to store, whatever the goal is. */
export function RunFields({ settings, onChange }: SettingsProps): JSX.Element {
  return (
    <>
      <div class="fields">
        <TextField
          label="Most epochs"
          kind="count"
          value={settings.epochs}
          onChange={(epochs) => onChange({ epochs })}
          placeholder="Automatic"
        />
        <TextField
          label="Seconds to search"
          kind="count"
          value={settings.seconds}
          onChange={(seconds) => onChange({ seconds })}
          placeholder="No search"
          hint={settings.seconds && "It tries settings, and keeps the best"}
        />
      </div>
      <TextField
        label="Model name"
        value={settings.name}
        onChange={(name) => onChange({ name })}
        placeholder="The dataset's"
      />
      <CheckField
        label="Train again on all the data, after scoring"
        value={settings.refit}
        onChange={(refit) => onChange({ refit })}
      />
      <details>
        <summary>More options</summary>
        <LinesField
          label={MORE}
          value={settings.more}
          onChange={(more) => onChange({ more })}
          placeholder='{"model": {"layers": 3}, "seed": 0}'
        />
      </details>
    </>
  );
}
