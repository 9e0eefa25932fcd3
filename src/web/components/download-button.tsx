import type { JSX } from "preact";
import { download } from "../server.js";
import { useAction } from "../use-action.js";
import { Problem } from "./problem.js";

export function DownloadButton({ label, path, fileName }: Record<"label" | "path" | "fileName", string>): JSX.Element {
  const { isBusy, failure, run } = useAction();
  return (
    <>
      <button type="button" aria-disabled={isBusy} onClick={() => run(() => download(path, fileName))}>
        {label}
      </button>
      <Problem failure={failure} />
    </>
  );
}
