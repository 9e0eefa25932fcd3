import { useEffect, useState } from "preact/hooks";
import type { FilePreview, Preview } from "../../../spec/preview.js";
import type { Failure } from "../../problem-wording.js";
import { failureOf, send } from "../../server.js";
import { type ChosenFile, trimmedPart } from "./chosen-files.js";
import { headOf } from "./file-head.js";

/** So that a name is not previewed letter by letter. */
const PAUSE_MS = 200;

export interface Previews {
  /** By file name. They stay on show while newer ones are on their way. */
  files: Map<string, FilePreview>;
  failure?: Failure;
  isCurrent: boolean;
}

/** `fields` are the upload's text parts that bear on how its files are read. */
export function usePreview(chosen: ChosenFile[], fields: [string, string][]): Previews {
  const [last, setLast] = useState<Omit<Previews, "isCurrent"> & { chosen?: ChosenFile[]; said?: string }>({
    files: new Map(),
  });
  const said = JSON.stringify(fields);
  useEffect(() => {
    if (chosen.length === 0) return setLast({ files: new Map(), chosen, said });
    // The server makes one preview at a time, so an outdated one would hold up the next.
    const outdated = new AbortController();
    const { signal } = outdated;
    async function read(): Promise<void> {
      try {
        const heads = chosen.map(
          async ({ file, part }): Promise<[string, File]> => [part ? trimmedPart(part) : "files", await headOf(file)],
        );
        const parts = [...fields, ...(await Promise.all(heads))];
        const { files } = await send<Preview>({ method: "POST", path: "/v1/previews", parts }, { signal });
        if (!signal.aborted)
          setLast({ files: new Map(chosen.map(({ file }, i) => [file.name, files[i]])), chosen, said });
      } catch (error) {
        if (!signal.aborted) setLast(({ files }) => ({ files, failure: failureOf(error), chosen, said }));
      }
    }
    const timer = setTimeout(read, PAUSE_MS);
    return () => {
      outdated.abort();
      clearTimeout(timer);
    };
  }, [chosen, said]);
  return { ...last, isCurrent: last.chosen === chosen && last.said === said };
}
