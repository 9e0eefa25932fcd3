import type { JSX } from "preact";
import type { FilePreview, TablePreview } from "../../../spec/preview.js";
import { Problem } from "../problem.js";
import { type ChosenFile, type Corrections, kindOf, trimmedPart, withPart } from "./chosen-files.js";
import { isTooLarge } from "./file-head.js";
import { FirstRows } from "./first-rows.js";
import { PartFields } from "./part-fields.js";
import { RoleFields } from "./role-fields.js";
import { labelsOf, PART_KINDS } from "./roles.js";

interface Props {
  chosen: ChosenFile;
  preview?: FilePreview;
  parents: string[];
  /** `guessesAnew` says that the file now holds something else, which bears on what the others hold. */
  onChange(chosen: ChosenFile, guessesAnew?: boolean): void;
  onRemove(): void;
}

/** One file as it would be read, with the fields that correct that. */
export function FileCard({ chosen, preview, parents, onChange, onRemove }: Props): JSX.Element {
  const { file } = chosen;
  const part = chosen.part ?? preview?.part ?? "";
  const tables = preview && kindOf(preview.part) === kindOf(part) ? preview.tables : [];

  function tableFields(table: TablePreview): JSX.Element {
    // The preview of a part that has just been renamed still has the old name.
    const key = table.part === preview?.part ? trimmedPart(part) : table.part;
    const corrections = chosen.corrections[key] ?? {};
    const onCorrect = (change: Corrections): void =>
      onChange({ file, part, corrections: { ...chosen.corrections, [key]: { ...corrections, ...change } } });
    const props = { table, corrections, parents, onCorrect };
    const { roles } = PART_KINDS[kindOf(table.part === "properties" ? part : table.part)];
    return (
      <div class="stack" key={tables.indexOf(table)}>
        {tables.length > 1 && <b>{table.types.join(" → ") || table.part}</b>}
        <RoleFields {...props} roles={roles} />
        <FirstRows {...props} />
      </div>
    );
  }

  const problem = isTooLarge(file) ? undefined : preview?.problem;
  return (
    <fieldset class="file-card stack" aria-label={file.name}>
      <div class="heading">
        <b>{file.name}</b>
        <button type="button" aria-label={`Remove ${file.name}`} onClick={onRemove}>
          Remove
        </button>
      </div>
      <PartFields
        fileName={file.name}
        part={part}
        preview={preview}
        onKind={(next) => onChange(withPart(chosen, next), true)}
        onNames={(next) => onChange(withPart({ ...chosen, part }, next))}
      />
      {problem && <Problem failure={{ detail: problem }} labels={labelsOf(preview ? [preview] : [])} />}
      {tables.map(tableFields)}
      {preview?.tables.length === 0 && !problem && (
        <small>
          {isTooLarge(file) ? "It is too large to preview." : "It has no table to show."} The import reads it whole.
        </small>
      )}
    </fieldset>
  );
}
