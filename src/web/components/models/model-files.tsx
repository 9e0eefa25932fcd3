import type { JSX } from "preact";
import type { Model } from "../../../spec/model-reply.js";
import { versioned } from "../../wording.js";
import { Card } from "../card.js";
import { Command } from "../command.js";
import { DeleteButton } from "../delete-button.js";
import { DownloadButton } from "../download-button.js";
import { modelPath } from "./model-path.js";

export function ModelFiles({ model }: { model: Model }): JSX.Element {
  const path = modelPath(model);
  const weights = `${path}/weights`;
  const card = `${path}/card?format=markdown`;
  const stem = `${model.name}-v${model.version}`;
  return (
    <Card
      title="Download or delete"
      about="Another server can import the weights. The card describes the model in one page."
    >
      <div class="row">
        <DownloadButton label="Download weights" path={weights} fileName={`${stem}.safetensors`} />
        <DownloadButton label="Download card" path={card} fileName={`${stem}.md`} />
        <DeleteButton name={versioned(model)} path={path} onDeleted={() => location.replace("#/models")} />
      </div>
      <Command
        calls={[
          { method: "GET", path: weights },
          { method: "GET", path: card },
          { method: "DELETE", path },
        ]}
      />
    </Card>
  );
}
