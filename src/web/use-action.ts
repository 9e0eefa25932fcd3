import { useState } from "preact/hooks";
import type { Failure } from "./problem-wording.js";
import { failureOf } from "./server.js";

export interface Action {
  isBusy: boolean;
  failure?: Failure;
  /** Does nothing while earlier work is under way. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, failure: failureOf(error) });
    }
  }
  return { ...state, run };
}
