import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { TextField } from "../components/fields.js";
import { Heading } from "../components/heading.js";
import { Problem } from "../components/problem.js";
import { send, storeKey } from "../server.js";
import { useAction } from "../use-action.js";

export function KeyPage({ onAccepted }: { onAccepted(): void }): JSX.Element {
  const [key, setKey] = useState("");
  const { isBusy, failure, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    run(async () => {
      // No header can carry these, so the server would never see them.
      if (!/^[!-~]+$/.test(key.trim()))
        throw new Error("The key is not valid: keys hold no spaces or special letters.");
      await send({ method: "GET", path: "/v1/presets" }, { key: key.trim() });
      storeKey(key.trim());
      onAccepted();
    });
  }
  return (
    <form class="card narrow" onSubmit={submit}>
      <Heading
        title="This server needs a key"
        about="Use one from your project's admin, or the server's NODEWISE_ADMIN_KEY."
      />
      <TextField
        label="Key"
        kind="secret"
        value={key}
        onChange={setKey}
        hint="It is kept only until this tab is closed"
      />
      <Problem failure={failure} />
      <button type="submit" class="primary" aria-disabled={isBusy}>
        Continue
      </button>
    </form>
  );
}
