import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Dataset } from "../../spec/dataset-reply.js";
import type { Call } from "../curl.js";
import { ActionForm } from "./action-form.js";
import { DropZone } from "./drop-zone.js";
import { ChoiceField, LinesField, parseObject, TextField } from "./fields.js";

const TABLE_KINDS = ["nodes", "edges", "labels"];
const PARTS = [...TABLE_KINDS, "molecules", "properties", "archive"];
const MORE = "Other options, as JSON";

interface Upload {
  file: File;
  part: string;
}

const HEADER_BYTES = 4096;

/** Whether a text file's first line has a header of SMILES. */
async function headsSmiles(file: File): Promise<boolean> {
  const [header] = (
    await file
      .slice(0, HEADER_BYTES)
      .text()
      .catch(() => "")
  ).split(/[\r\n]/);
  return /(?<![a-z])smiles(?![a-z\d])/i.test(header);
}

function partNamedBy({ name }: File): string | undefined {
  const typed = /^((?:nodes|labels)\.[^.]+|edges(?:\.[^.]+){3})\.(?!gz$|bz2$)/.exec(name)?.[1];
  if (typed) return typed;
  if (/\.(sdf|mol|xyz|extxyz|smi)(\.gz|\.bz2)?$/i.test(name)) return "molecules";
  if (/\.(zip|tar|tgz|npz)(\.gz|\.bz2)?$/i.test(name)) return "archive";
  if (/edge|link/i.test(name)) return "edges";
  if (/label/i.test(name)) return "labels";
  return /node|vert/i.test(name) ? "nodes" : undefined;
}

/** A file whose name says nothing takes the likeliest part that is still free. */
async function withFiles(uploads: Upload[], files: File[]): Promise<Upload[]> {
  const kept = uploads.filter(({ file }) => !files.some(({ name }) => name === file.name));
  const taken = new Set([...kept.map(({ part }) => part), ...files.map(partNamedBy)]);
  const likely = taken.has("molecules")
    ? ["properties"]
    : files.length > 1
      ? ["nodes", "edges", "labels"]
      : ["edges", "nodes", "labels"];
  const isUnnamed = kept.length === 0 && !files.some(partNamedBy);
  const areSmiles = isUnnamed && (await Promise.all(files.map(headsSmiles))).every(Boolean);
  const free = areSmiles ? files.map(() => "molecules") : likely.filter((part) => !taken.has(part));
  const earlier = (file: File): string | undefined => uploads.find((old) => old.file.name === file.name)?.part;
  return [
    ...kept,
    ...files.map((file) => ({ file, part: earlier(file) ?? partNamedBy(file) ?? free.shift() ?? "edges" })),
  ];
}

export function UploadForm(): JSX.Element {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [name, setName] = useState("");
  const [undirected, setUndirected] = useState(false);
  const [unknownNodes, setUnknownNodes] = useState("");
  const [invalidRows, setInvalidRows] = useState("");
  const [times, setTimes] = useState<Record<string, string>>({});
  const tableKinds = TABLE_KINDS.filter((kind) => uploads.some(({ part }) => part.split(".")[0] === kind));
  const [more, setMore] = useState("");

  function call(): Call | Error {
    if (uploads.length === 0) return new Error("Drop or choose a file first. A table of edges is enough.");
    const others = parseObject(more, MORE);
    if (others instanceof Error) return others;
    const chosen = Object.entries({ undirected, unknownNodes, invalidRows }).filter(([, value]) => value);
    const timed = tableKinds
      .filter((kind) => times[kind])
      .map((kind) => [kind, Object.assign({ time: times[kind] }, others[kind])]);
    const options = JSON.stringify({ ...Object.fromEntries(chosen), ...others, ...Object.fromEntries(timed) });
    const parts: Call["parts"] = uploads.map(({ part, file }) => [part, file]);
    if (name) parts.unshift(["name", name]);
    if (options !== "{}") parts.push(["options", options]);
    return { method: "POST", path: "/v1/datasets", parts };
  }

  return (
    <ActionForm<Dataset>
      call={call()}
      label="Upload"
      busyLabel="Reading the files…"
      onReply={({ id }) => location.assign(`#/datasets/${id}`)}
    >
      <DropZone
        multiple
        label="Drop files here, or choose them"
        hint="Nodes, edges and labels as CSV, Parquet, Excel or JSON lines; molecules as SMILES, SDF or XYZ; or an archive"
        onFiles={(files) => withFiles(uploads, files).then(setUploads)}
      />
      {uploads.map((upload) => (
        <div class="upload" key={upload.file.name}>
          <ChoiceField
            label={`${upload.file.name} holds`}
            value={upload.part}
            choices={[...new Set([...PARTS, partNamedBy(upload.file) ?? upload.part])].map((part) => [part, part])}
            onChange={(part) => setUploads(uploads.map((other) => (other === upload ? { ...upload, part } : other)))}
          />
          <button
            type="button"
            aria-label={`Remove ${upload.file.name}`}
            onClick={() => setUploads(uploads.filter((other) => other !== upload))}
          >
            Remove
          </button>
        </div>
      ))}
      <TextField label="Name" value={name} onChange={setName} placeholder="That of the first file" />
      <label class="check">
        <input type="checkbox" checked={undirected} onChange={() => setUndirected(!undirected)} />
        Edges go both ways (undirected)
      </label>
      <details>
        <summary>More options</summary>
        <div class="stack">
          <div class="fields">
            <ChoiceField
              label="An edge to an unknown node"
              value={unknownNodes}
              onChange={setUnknownNodes}
              choices={[
                ["", "Reject the upload"],
                ["drop", "Drop the edge"],
                ["create", "Create the node"],
              ]}
            />
            <ChoiceField
              label="A row that cannot be read"
              value={invalidRows}
              onChange={setInvalidRows}
              choices={[
                ["", "Reject the upload"],
                ["skip", "Skip the row"],
              ]}
            />
          </div>
          <div class="fields">
            {tableKinds.map((kind) => (
              <TextField
                key={kind}
                label={`Time column of the ${kind}`}
                value={times[kind] ?? ""}
                onChange={(column) => setTimes({ ...times, [kind]: column })}
                placeholder="time, timestamp or date"
              />
            ))}
          </div>
          <LinesField
            label={MORE}
            value={more}
            onChange={setMore}
            placeholder='{"edges": {"src": "payer", "dst": "payee"}}'
          />
        </div>
      </details>
    </ActionForm>
  );
}
