import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Model } from "../../../spec/model-reply.js";
import type { Call } from "../../curl.js";
import { send } from "../../server.js";
import { useAction } from "../../use-action.js";
import { ActionForm } from "../action-form.js";
import { Card } from "../card.js";
import { Command } from "../command.js";
import { TextField } from "../fields.js";
import { Problem } from "../problem.js";

export function Aliases({ model, onChange }: { model: Model; onChange(): void }): JSX.Element {
  const { name, version, aliases } = model;
  const [typed, setTyped] = useState("");
  const removing = useAction();
  const pathOf = (alias: string): string =>
    `/v1/models/${encodeURIComponent(name)}/aliases/${encodeURIComponent(alias)}`;
  const removal = (alias: string): Call => ({ method: "DELETE", path: pathOf(alias) });
  // Checked here too, since a blank or dots would make the path another route's.
  const call: Call | Error = /^[A-Za-z][^.@/]*$/.test(typed.trim())
    ? { method: "PUT", path: pathOf(typed.trim()), json: { version } }
    : new Error('"Alias" must start with a letter, and hold no ".", "@" or "/". Try prod.');
  function showSet(): void {
    setTyped("");
    onChange();
  }
  return (
    <Card title="Aliases" about={`Programs that ask for ${name}@prod get whichever version has the alias prod.`}>
      {aliases.length > 0 && (
        <>
          <ul class="entries">
            {aliases.map((alias) => (
              <li key={alias}>
                <b class="alias">{`${name}@${alias}`}</b>
                <button
                  type="button"
                  aria-label={`Remove ${alias}`}
                  aria-disabled={removing.isBusy}
                  onClick={() => removing.run(() => send(removal(alias)).then(onChange))}
                >
                  Remove
                </button>
              </li>
            ))}
          </ul>
          <Problem failure={removing.failure} />
          <Command calls={aliases.map(removal)} />
        </>
      )}
      <ActionForm
        call={call}
        label="Set alias"
        busyLabel="Loading the model…"
        labels={{ "/alias": "Alias" }}
        onReply={showSet}
      >
        <TextField label="Alias" hint="If another version has it, it moves here" value={typed} onChange={setTyped} />
      </ActionForm>
    </Card>
  );
}
