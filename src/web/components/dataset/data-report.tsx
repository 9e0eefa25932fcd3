import type { JSX } from "preact";
import type { ColumnReport, DatasetReport, FileReport, NodeTypeReport, RelationReport } from "../../../spec/report.js";
import { figure } from "../../wording.js";
import { Card } from "../card.js";
import { Facts } from "../facts.js";
import { Table } from "../table.js";
import { TableLinks } from "./table-links.js";

const CLASSES_SHOWN = 5;

const optional = (value?: number): string | undefined => (value === undefined ? undefined : figure(value));
const partsOf = (split: NodeTypeReport["split"]): string | undefined =>
  split && [split.train, split.val, split.test].map(figure).join(" / ");

function valuesOf({ useless, classes, distinct, numbers, linked, bounds }: ColumnReport): string {
  if (bounds) return `measurements, of which ${figure(bounds.above + bounds.below)} are bounds`;
  if (useless) return `${useless}, so not a feature`;
  if (linked !== undefined) return `${figure(linked)} with an edge by then`;
  if (!classes || numbers === "binary") return numbers ?? (distinct ? `${figure(distinct)} distinct` : "");
  const commonest = classes.slice(0, CLASSES_SHOWN).map(({ value, count }) => `${value} (${figure(count)})`);
  return commonest.join(", ") + (classes.length > CLASSES_SHOWN ? `, and ${classes.length - CLASSES_SHOWN} more` : "");
}

function Columns({ columns, label, time }: Pick<NodeTypeReport, "columns" | "label" | "time">): JSX.Element | null {
  if (columns.length === 0) return null;
  return (
    <Table<ColumnReport>
      folds
      label="Columns"
      rows={columns}
      columns={[
        {
          title: "Column",
          cell: ({ name }) => (
            <>
              {name} {name === label && <span class="status running">label</span>}
              {name === time && <span class="status">time</span>}
            </>
          ),
        },
        { title: "Type", cell: ({ type, width }) => (width > 1 ? `${type} of ${figure(width)}` : type) },
        { title: "Missing", class: "number", cell: ({ missing }) => figure(missing) },
        { title: "Values", cell: valuesOf },
      ]}
    />
  );
}

function Nodes({ type, molecules }: { type: NodeTypeReport; molecules: DatasetReport["molecules"] }): JSX.Element {
  const { name, count, isolated, split } = type;
  return (
    <Card title={molecules ? "Molecules" : name === "node" ? "Nodes" : `Nodes: ${name}`}>
      <Facts
        facts={{
          Count: figure(count),
          "Without an edge": optional(isolated),
          "Train / validation / test": partsOf(split),
          Atoms: optional(molecules?.atoms),
          Bonds: optional(molecules?.bonds),
          Elements: molecules?.elements.join(" "),
          "With inferred bonds": optional(molecules?.inferredBonds),
          "With a salt or solvent left out": optional(molecules?.stripped),
          "Repeating an earlier structure": optional(molecules?.duplicates),
          "Without geometry": optional(molecules?.withoutGeometry),
        }}
      />
      <Columns {...type} />
    </Card>
  );
}

function Labels({ type: { name, labels } }: { type: NodeTypeReport }): JSX.Element | null {
  if (!labels) return null;
  return (
    <Card title={name === "node" ? "Labels" : `Labels: ${name}`}>
      <Facts facts={{ Examples: figure(labels.count), "Train / validation / test": partsOf(labels.split) }} />
      <Columns {...labels} />
    </Card>
  );
}

function Edges({ relation }: { relation: RelationReport }): JSX.Element {
  const { src, name, dst, count, repeats, recurring, inDegree, added, mutual } = relation;
  return (
    <Card
      title={name === "edge" ? "Edges" : `${relation.reference ? "Reference" : "Edges"}: ${src} → ${name} → ${dst}`}
      about={added ? "Added as the reverse of an uploaded relation." : undefined}
    >
      <Facts
        facts={{
          "Directed edges": figure(count),
          Repeats: optional(repeats),
          "Repeats at a later time": optional(recurring),
          "Also turned round": optional(mutual),
          "In-degree: least / median / most": [inDegree.min, inDegree.median, inDegree.max].map(figure).join(" / "),
        }}
      />
      <Columns {...relation} />
    </Card>
  );
}

const guessesOf = ({ guessed = {} }: FileReport): string =>
  Object.entries(guessed)
    .map(([role, column]) => `${role}: ${column}`)
    .join(", ");

export function DataReport({ report }: { report: DatasetReport }): JSX.Element {
  // Every reference has a reverse, which would only repeat it.
  const relations = report.relations.filter(({ added }) => !(added && report.tables));
  return (
    <>
      <TableLinks {...report} />
      {report.nodeTypes.map((type) => (
        <Nodes key={type} type={type} molecules={report.molecules} />
      ))}
      {relations.map((relation) => (
        <Edges key={relation} relation={relation} />
      ))}
      {report.nodeTypes.map((type) => (
        <Labels key={type} type={type} />
      ))}
      {report.files.length > 0 && (
        <Card title="Files">
          <Table<FileReport>
            folds
            label="Files"
            rows={report.files}
            columns={[
              { title: "File", cell: ({ file }) => file },
              { title: "Read", class: "number", cell: ({ read }) => figure(read) },
              { title: "Kept", class: "number", cell: ({ kept }) => figure(kept) },
              { title: "Skipped", class: "number", cell: ({ skipped }) => figure(skipped) },
              { title: "Columns guessed", cell: guessesOf },
            ]}
          />
        </Card>
      )}
    </>
  );
}
