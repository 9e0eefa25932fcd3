import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Dataset } from "../../../spec/dataset-reply.js";
import type { Call } from "../../curl.js";
import { ActionForm } from "../action-form.js";
import { DropZone } from "../drop-zone.js";
import { TextField } from "../fields.js";
import { type ChosenFile, correctionsOf, kindOf, trimmedPart, withFiles } from "./chosen-files.js";
import { FileCards } from "./file-cards.js";
import { OPTION_LABELS, OptionFields, type OptionValues, optionsOf } from "./option-fields.js";
import { labelsOf } from "./roles.js";
import { usePreview } from "./use-preview.js";
import "../../styles/uploads.css";

const LABELS = {
  "/name": "Name",
  ...Object.fromEntries(Object.entries(OPTION_LABELS).map(([option, label]) => [`/options/${option}`, label])),
};

/** With a `base`, the files are rows to add to that dataset, whose linked tables are `baseTables`. */
export function UploadForm({ base, baseTables = [] }: { base?: string; baseTables?: string[] }): JSX.Element {
  const [chosen, setChosen] = useState<ChosenFile[]>([]);
  const [name, setName] = useState("");
  const [values, setValues] = useState<OptionValues>({});

  const corrections = correctionsOf(chosen);
  const joined = optionsOf(values, corrections);
  const options = joined instanceof Error ? corrections : joined;
  const fieldsWith = (all: object): [string, string][] =>
    Object.entries({ base: base ?? "", options: JSON.stringify(all) }).filter(([, text]) => text && text !== "{}");
  const previews = usePreview(chosen, fieldsWith({ ...options, undirected: undefined }));
  const parts = chosen.map(({ file, part }) => trimmedPart(part ?? previews.files.get(file.name)?.part ?? ""));
  const hasEdges = parts.some((part) => ["edges", "archive"].includes(kindOf(part)));
  const labels = { ...LABELS, ...labelsOf([...previews.files.values()]) };

  function call(): Call | Error {
    if (chosen.length === 0) return new Error("Drop or choose a file first. A table of edges is enough.");
    if (joined instanceof Error) return joined;
    if (!previews.isCurrent && parts.includes(""))
      return new Error("The first rows are still being read. Try again in a moment.");
    const unknown = chosen[parts.indexOf("")];
    if (unknown) return new Error(`Say what ${unknown.file.name} holds.`);
    const named: [string, string][] = name.trim() ? [["name", name.trim()]] : [];
    const files = chosen.map(({ file }, i): [string, File] => [parts[i], file]);
    // A box that is no longer on show has no say.
    const fields = fieldsWith(hasEdges || !values.undirected ? options : { ...options, undirected: undefined });
    return { method: "POST", path: "/v1/datasets", parts: [...named, ...files, ...fields] };
  }

  return (
    <ActionForm<Dataset>
      call={call()}
      label="Upload"
      busyLabel="Reading the files…"
      labels={labels}
      onReply={({ id }) => location.assign(`#/datasets/${id}`)}
    >
      <DropZone
        multiple
        label="Drop files here, or choose them"
        hint="Linked tables, or nodes, edges and labels, as CSV, Parquet, Excel or JSON lines; molecules as SMILES, SDF or XYZ; or an archive"
        onFiles={(files) => setChosen(withFiles(chosen, files))}
      />
      <FileCards chosen={chosen} previews={previews} baseTables={baseTables} labels={labels} onChange={setChosen} />
      {!base && <TextField label="Name" value={name} onChange={setName} placeholder="That of the first file" />}
      <OptionFields
        values={values}
        hasEdges={hasEdges && !base}
        byDefault={base ? "As in this version" : "Reject the upload"}
        onChange={setValues}
      />
    </ActionForm>
  );
}
