import type { JSX } from "preact";
import { addressOf } from "../address.js";
import { statementsOf } from "../problem-wording.js";
import type { Resource } from "../use-resource.js";
import { DeadEnd } from "./dead-end.js";
import { Problem } from "./problem.js";

export function Warnings({ warnings }: { warnings: string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <div class="notice warning" role="note">
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </div>
  );
}

/** Stands in for a resource that has not come. */
export function Pending({ failure }: Resource<unknown>): JSX.Element {
  if (!failure) return <p class="quiet loading">Loading…</p>;
  const noun = /^(dataset|job|model|alias)-not-found$/.exec(failure.code ?? "")?.[1];
  const address = addressOf(location.hash);
  if (noun) {
    return (
      <DeadEnd title={`This ${noun} is not here`} section={address?.section}>
        {statementsOf(failure)[0].text} It may have been deleted.
      </DeadEnd>
    );
  }
  if (address?.id && (failure.status === 400 || failure.status === 414 || failure.code === "route-not-found")) {
    return <DeadEnd section={address.section} />;
  }
  return <Problem failure={failure} />;
}
