import type { ComponentChildren, JSX } from "preact";
import { ErrorBoundary } from "./error-boundary.js";

export function Card(props: { title: string; about?: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{props.title}</h2>
        {props.about && <p class="quiet">{props.about}</p>}
      </header>
      <ErrorBoundary>{props.children}</ErrorBoundary>
    </section>
  );
}
