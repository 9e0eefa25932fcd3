import type { ComponentChildren, JSX } from "preact";

export function Empty({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card empty">
      <h2>{title}</h2>
      <p class="quiet">{children}</p>
      <a class="button primary" href="#/datasets">
        Choose a dataset
      </a>
    </section>
  );
}
