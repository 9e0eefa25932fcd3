import type { ComponentChildren, JSX } from "preact";
import type { Section } from "../address.js";
import { Heading } from "./heading.js";

interface Props {
  title?: string;
  /** Where its link leads. */
  section?: Section;
  children?: ComponentChildren;
}

/** The page for an address that leads to nothing. */
export function DeadEnd({ title = "There is no such page", section = "datasets", children }: Props): JSX.Element {
  return (
    <section class="card empty">
      <Heading title={title} />
      <p class="quiet" role="alert">
        {children ?? "Its address may be mistyped, or cut short."}
      </p>
      <a class="button primary" href={`#/${section}`}>
        Go to the {section}
      </a>
    </section>
  );
}
