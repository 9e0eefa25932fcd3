import type { JSX } from "preact";
import type { FilePreview } from "../../../spec/preview.js";
import { ChoiceField, TextField } from "../fields.js";
import { kindOf } from "./chosen-files.js";
import { PART_KINDS } from "./roles.js";

interface Props {
  fileName: string;
  /** Empty until it has been guessed or chosen. */
  part: string;
  preview?: FilePreview;
  onKind(part: string): void;
  onNames(part: string): void;
}

/** What a file holds, and its node type, relation or table. */
export function PartFields({ fileName, part, preview, onKind, onNames }: Props): JSX.Element {
  const kind = kindOf(part);
  const labels = PART_KINDS[kind]?.names ?? [];
  const found = preview?.tables.length === 1 && kindOf(preview.part) === kind ? preview.tables[0].types : [];
  const names = labels.map((_, i) => (part.includes(".") ? part.split(".")[i + 1] : found[i]) ?? "");
  const choices = Object.entries(PART_KINDS).map(([value, { title }]): [string, string] => [value, title]);
  return (
    <div class="file-fields">
      <ChoiceField
        label="Holds"
        value={kind}
        choices={kind ? choices : [["", "…"], ...choices]}
        onChange={(chosen) =>
          onKind(
            chosen === "tables" && !/\.(zip|tar|tgz|xlsx)\b/i.test(fileName)
              ? `tables.${fileName.split(".")[0]}`
              : chosen,
          )
        }
      />
      {labels.map((label, i) => (
        <TextField
          key={label}
          label={label}
          value={names[i]}
          placeholder={kind === "tables" ? "As in the file" : label === "Relation" ? "edge" : "node"}
          onChange={(name) => onNames([kind, ...names.with(i, name.replace(/[.@/\\"]/g, "_"))].join("."))}
        />
      ))}
    </div>
  );
}
