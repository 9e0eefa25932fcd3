import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { Problem } from "./problem.js";

interface Props {
  name: string;
  path: string;
  /** It is not called once the button has left the page. */
  onDeleted(): void;
}

/** It asks once more before it deletes. */
export function DeleteButton({ name, path, onDeleted }: Props): JSX.Element {
  const [isAsking, setIsAsking] = useState(false);
  const { isBusy, failure, run } = useAction();
  const button = useRef<HTMLButtonElement>(null);
  const confirm = (): Promise<void> =>
    run(async () => {
      await send({ method: "DELETE", path });
      if (button.current) onDeleted();
    });
  return (
    <>
      <button ref={button} type="button" aria-expanded={isAsking} onClick={() => setIsAsking(!isAsking)}>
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
