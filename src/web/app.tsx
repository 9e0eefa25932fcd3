import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ComparePage } from "./pages/compare.js";
import { DatasetPage } from "./pages/dataset.js";
import { DatasetsPage } from "./pages/datasets.js";
import { JobPage } from "./pages/job.js";
import { JobsPage } from "./pages/jobs.js";
import { KeyPage } from "./pages/key.js";
import { ModelPage } from "./pages/model.js";
import { ModelsPage } from "./pages/models.js";
import { NotFoundPage } from "./pages/not-found.js";
import { forgetKey, KEY_NEEDED, storedKey } from "./server.js";

const SECTIONS = { datasets: "Datasets", jobs: "Jobs", models: "Models" };

function Route({ section, id }: { section: string; id?: string }): JSX.Element {
  if (section === "datasets") return id ? <DatasetPage id={id} /> : <DatasetsPage />;
  if (section === "models") return id ? <ModelPage id={id} /> : <ModelsPage />;
  if (section !== "jobs") return <NotFoundPage />;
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
  const [, named, id] = hash.split("/");
  const section = named || "datasets";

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
            <a key={name} href={`#/${name}`} aria-current={name === section ? "page" : undefined}>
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
        {needsKey ? <KeyPage onAccepted={() => setNeedsKey(false)} /> : <Route key={hash} section={section} id={id} />}
      </main>
    </>
  );
}
