import type { JSX } from "preact";

/** Figures by name. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, string | undefined> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
