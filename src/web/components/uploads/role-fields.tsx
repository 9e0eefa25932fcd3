import type { JSX } from "preact";
import { ChoiceField } from "../fields.js";
import { kindOf, type Role } from "./chosen-files.js";
import type { TableProps } from "./column-header.js";
import { ROLE_LABELS } from "./roles.js";

/** Headers are trimmed, so no column has this name. */
const NO_COLUMN = " ";

/** A choice of column for each role. */
export function RoleFields({ roles, table, corrections, onCorrect }: TableProps & { roles: Role[] }): JSX.Element {
  function field(role: Role): JSX.Element {
    const chosen = corrections[role];
    const found = table.roles[role]
      ? `${table.roles[role]} (guessed)`
      : role === "key"
        ? "Found at import"
        : "None found";
    const choices: [string, string][] = [
      ["", chosen === undefined ? found : "As guessed"],
      ...table.columns.map(({ name }): [string, string] => [name, name]),
    ];
    if (kindOf(table.part) === "tables" && role !== "label") choices.push([NO_COLUMN, "None"]);
    return (
      <ChoiceField
        key={role}
        label={ROLE_LABELS[role]}
        value={chosen === null ? NO_COLUMN : (chosen ?? "")}
        choices={choices}
        onChange={(column) => onCorrect({ [role]: column === NO_COLUMN ? null : column || undefined })}
      />
    );
  }
  return <div class="file-fields">{roles.map(field)}</div>;
}
