import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Call } from "../curl.js";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { Command } from "./command.js";
import { Problem } from "./problem.js";

interface Props<Reply> {
  /** What the fields ask for as they stand, or what is wrong with them. */
  call: Call | Error;
  label: string;
  busyLabel: string;
  /** It is not called once the form has left the page. */
  onReply(reply: Reply): void;
  /** Called first, to clear what an earlier reply left on show. */
  onSubmit?(): void;
  /** The fields' labels, by the JSON pointer of what each sets. */
  labels?: Record<string, string>;
  children: ComponentChildren;
}

const hasMoreOptions = (form: HTMLFormElement | null): boolean =>
  [...(form?.querySelectorAll("details:has(textarea) > summary") ?? [])].some(({ textContent }) =>
    textContent?.startsWith("More options"),
  );

/** Fields, their button, the API's objection if it has one, and the curl command that does the same. */
export function ActionForm<Reply>(props: Props<Reply>): JSX.Element {
  const { call, label, busyLabel, onReply, onSubmit, labels, children } = props;
  const form = useRef<HTMLFormElement>(null);
  const { isBusy, failure, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    run(async () => {
      onSubmit?.();
      if (call instanceof Error) throw call;
      const reply = await send<Reply>(call);
      if (form.current) onReply(reply);
    });
  }
  return (
    <form ref={form} class="stack" onSubmit={submit}>
      {children}
      <Problem failure={failure} labels={labels} hasMoreOptions={hasMoreOptions(form.current)} />
      <div>
        <button type="submit" class="primary" aria-disabled={isBusy}>
          {isBusy ? busyLabel : label}
        </button>
      </div>
      {!(call instanceof Error) && <Command calls={[call]} />}
    </form>
  );
}
