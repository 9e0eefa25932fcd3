import type { JSX } from "preact";
import type { Choices } from "../../../spec/choices-reply.js";
import type { Kinds } from "../../../spec/kinds-reply.js";
import type { Page } from "../../../spec/list.js";
import type { Preset } from "../../../spec/system-reply.js";
import { useResource } from "../../use-resource.js";
import { ChoiceField } from "../fields.js";
import type { SettingsProps } from "./job-request.js";

/** A choice that has stopped working stays on show, so that the job never changes unseen. */
function offered(none: string, chosen: string, working: string[] = []): [string, string][] {
  const names = !chosen || working.includes(chosen) ? working : [chosen, ...working];
  return [["", none], ...names.map((name): [string, string] => [name, name])];
}

export function ModelFields({ settings, onChange, choices }: SettingsProps & { choices?: Choices }): JSX.Element {
  const { preset, architecture } = settings;
  const presets = useResource<Page<Preset>>("/v1/presets").value?.items;
  const models = useResource<Kinds>("/v1/kinds").value?.models;
  return (
    <>
      <ChoiceField
        label="Preset"
        value={preset}
        onChange={(name) => onChange({ preset: name })}
        choices={offered("Defaults", preset, choices?.presets)}
        hint={
          presets?.find(({ name }) => name === preset)?.description ?? "The server picks settings that suit the data"
        }
      />
      <ChoiceField
        label="Architecture"
        value={architecture}
        onChange={(name) => onChange({ architecture: name })}
        choices={offered("Automatic", architecture, choices?.models)}
        hint={models?.find(({ name }) => name === architecture)?.summary}
      />
    </>
  );
}
