import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Model } from "../../../spec/model-reply.js";
import type { Call } from "../../curl.js";
import { ActionForm } from "../action-form.js";
import { DropZone } from "../drop-zone.js";
import { TextField } from "../fields.js";
import { DatasetField } from "./dataset-field.js";

export function ImportForm(): JSX.Element {
  const [file, setFile] = useState<File>();
  const [name, setName] = useState("");
  const [dataset, setDataset] = useState("");
  const texts = Object.entries({ name: name.trim(), dataset }).filter(([, text]) => text);
  const call: Call | Error = file
    ? { method: "POST", path: "/v1/models", parts: [["file", file], ...texts] }
    : new Error("Drop or choose a model's file first.");
  return (
    <ActionForm<Model>
      call={call}
      label="Import"
      busyLabel="Importing…"
      labels={{ "/file": "The model's file", "/name": "Name", "/dataset": "Dataset" }}
      onReply={({ id }) => location.assign(`#/models/${id}`)}
    >
      <DropZone
        label={file?.name ?? "Drop a model's file here, or choose one"}
        hint={'The .safetensors file that "Download weights" gave'}
        onFiles={([first]) => setFile(first)}
      />
      <div class="fields">
        <TextField label="Name" hint="By default the one that it was trained under" value={name} onChange={setName} />
        <DatasetField hint="What it scores, unless you choose another later" value={dataset} onChange={setDataset} />
      </div>
    </ActionForm>
  );
}
