import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Address, addressOf, SECTIONS } from "./address.js";
import { DeadEnd } from "./components/dead-end.js";
import { ErrorBoundary } from "./components/error-boundary.js";
import { ComparePage } from "./pages/compare.js";
import { DatasetPage } from "./pages/dataset.js";
import { DatasetsPage } from "./pages/datasets.js";
import { JobPage } from "./pages/job.js";
import { JobsPage } from "./pages/jobs.js";
import { KeyPage } from "./pages/key.js";
import { ModelPage } from "./pages/model.js";
import { ModelsPage } from "./pages/models.js";
import { forgetKey, KEY_NEEDED, storedKey } from "./server.js";

function Route({ section, id }: Address): JSX.Element {
  if (section === "datasets") return id ? <DatasetPage id={id} /> : <DatasetsPage />;
  if (section === "models") return id ? <ModelPage id={id} /> : <ModelsPage />;
  if (!id) return <JobsPage />;
  return id.includes(",") ? <ComparePage ids={id.split(",")} /> : <JobPage id={id} />;
}

export function App(): JSX.Element {
  const [hash, setHash] = useState(location.hash);
  const [needsKey, setNeedsKey] = useState(false);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener(KEY_NEEDED, () => setNeedsKey(true));
    addEventListener("hashchange", () => {
      setHash(location.hash);
      // As after a page load: keyboards and screen readers go on from the top of the new page.
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    });
  }, []);
  const address = addressOf(hash);
  const page = address ? <Route {...address} /> : <DeadEnd />;

  return (
    <>
      <header class="bar">
        <a class="brand" href="#/">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d="M5 18 11 5l8 10z" />
            <circle cx="5" cy="18" r="3" />
            <circle cx="11" cy="5" r="3" />
            <circle cx="19" cy="15" r="3" />
          </svg>
          nodewise
        </a>
        <nav aria-label="Sections">
          {Object.entries(SECTIONS).map(([name, title]) => (
            <a key={name} href={`#/${name}`} aria-current={name === address?.section ? "page" : undefined}>
              {title}
            </a>
          ))}
          <a href="docs">API</a>
        </nav>
        {storedKey() && (
          <button type="button" onClick={forgetKey}>
            Forget key
          </button>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {needsKey ? (
          <KeyPage onAccepted={() => setNeedsKey(false)} />
        ) : (
          <ErrorBoundary key={hash}>{page}</ErrorBoundary>
        )}
      </main>
    </>
  );
}
