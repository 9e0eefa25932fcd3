import type { ComponentChildren, JSX } from "preact";
import type { Call } from "../curl.js";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { Command } from "./command.js";
import { Problem } from "./notices.js";

interface Props<Reply> {
  /** What the fields ask for as they stand, or what is wrong with them. */
  call: Call | Error;
  label: string;
  busyLabel: string;
  onReply(reply: Reply): void;
  children: ComponentChildren;
}

/** Fields, their button, the API's objection if it has one, and the curl command that does the same. */
export function ActionForm<Reply>({ call, label, busyLabel, onReply, children }: Props<Reply>): JSX.Element {
  const { isBusy, failure, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    run(async () => {
      if (call instanceof Error) throw call;
      onReply(await send<Reply>(call));
    });
  }
  return (
    <form class="stack" onSubmit={submit}>
      {children}
      <Problem failure={failure} />
      <div>
        <button type="submit" class="primary" aria-disabled={isBusy}>
          {isBusy ? busyLabel : label}
        </button>
      </div>
      {!(call instanceof Error) && <Command calls={[call]} />}
    </form>
  );
}
