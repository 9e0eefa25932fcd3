import type { JSX } from "preact";
import type { ColumnType } from "../../../spec/dataset-options.js";
import type { TablePreview } from "../../../spec/preview.js";
import { type Corrections, kindOf } from "./chosen-files.js";

const TYPES: ColumnType[] = ["number", "category", "boolean", "date", "text", "vector"];
const LEFT_OUT = "ignore";
/** No table's name has a dot. */
const NO_TABLE = ".";

export interface TableProps {
  table: TablePreview;
  corrections: Corrections;
  onCorrect(change: Corrections): void;
  /** The tables that a column of a linked table may refer to. */
  parents: string[];
}

type Props = TableProps & { column: TablePreview["columns"][number] };

function TypeChoice({ column: { name, type }, corrections: { types, ignore = [] }, onCorrect }: Props): JSX.Element {
  const value = ignore.includes(name) ? LEFT_OUT : (TYPES.find((one) => one === types?.[name]) ?? "");
  function choose(choice: string): void {
    const others = ignore.filter((column) => column !== name);
    onCorrect({
      types: { ...types, [name]: TYPES.find((one) => one === choice) },
      ignore: choice === LEFT_OUT ? [...others, name] : others,
    });
  }
  return (
    <select aria-label={`Type of ${name}`} value={value} onInput={({ currentTarget }) => choose(currentTarget.value)}>
      <option value="">{value ? "As guessed" : type ? `${type} (guessed)` : "–"}</option>
      {TYPES.map((one) => (
        <option key={one}>{one}</option>
      ))}
      <option value={LEFT_OUT}>Leave out</option>
    </select>
  );
}

function ReferenceChoice({ column: { name }, table, corrections, parents, onCorrect }: Props): JSX.Element {
  const { references = {} } = corrections;
  const chosen = Object.hasOwn(references, name) ? references[name] : undefined;
  const found = Object.hasOwn(table.references, name) ? `→ ${table.references[name]} (guessed)` : "No link (guessed)";
  const choose = (choice: string): void =>
    onCorrect({ references: { ...references, [name]: choice === NO_TABLE ? null : choice || undefined } });
  return (
    <select
      aria-label={`${name} refers to`}
      value={chosen === null ? NO_TABLE : (chosen ?? "")}
      onInput={({ currentTarget }) => choose(currentTarget.value)}
    >
      <option value="">{chosen === undefined ? found : "As guessed"}</option>
      {parents.map((parent) => (
        <option key={parent} value={parent}>
          → {parent}
        </option>
      ))}
      <option value={NO_TABLE}>No link</option>
    </select>
  );
}

/** A column's name and role, with its type and any reference to correct. */
export function ColumnHeader(props: Props): JSX.Element {
  const { column, table } = props;
  const role = Object.keys(table.roles).find((one) => table.roles[one] === column.name);
  return (
    <th scope="col">
      <b>{column.name}</b> {role && <span class="status running">{role}</span>}
      <TypeChoice {...props} />
      {kindOf(table.part) === "tables" && <ReferenceChoice {...props} />}
    </th>
  );
}
