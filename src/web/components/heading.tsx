import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Status } from "./status.js";

interface Props {
  title: string;
  status?: string;
  about?: ComponentChildren;
  /** The page's actions. */
  children?: ComponentChildren;
}

export function Heading({ title, status, about, children }: Props): JSX.Element {
  useEffect(() => {
    document.title = `${title} · nodewise`;
  }, [title]);
  return (
    <div class="heading">
      <div>
        <div class="row">
          <h1>{title}</h1>
          <span role="status">{status && <Status status={status} />}</span>
        </div>
        {about && <p class="quiet">{about}</p>}
      </div>
      {children}
    </div>
  );
}
