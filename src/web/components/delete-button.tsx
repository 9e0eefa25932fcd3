import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { Problem } from "./notices.js";

interface Props {
  name: string;
  path: string;
  onDeleted(): void;
}

/** It asks once more before it deletes. */
export function DeleteButton({ name, path, onDeleted }: Props): JSX.Element {
  const [isAsking, setIsAsking] = useState(false);
  const { isBusy, failure, run } = useAction();
  const confirm = (): Promise<void> => run(() => send({ method: "DELETE", path }).then(onDeleted));
  return (
    <>
      <button type="button" aria-expanded={isAsking} onClick={() => setIsAsking(!isAsking)}>
        {isAsking ? "Keep it" : "Delete"}
      </button>
      {isAsking && (
        <button type="button" class="danger" aria-disabled={isBusy} onClick={confirm}>
          Delete {name} for good
        </button>
      )}
      {isAsking && <Problem failure={failure} />}
    </>
  );
}
