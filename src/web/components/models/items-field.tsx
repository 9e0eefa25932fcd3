import type { JSX } from "preact";
import { DropZone } from "../drop-zone.js";
import { LinesField } from "../fields.js";
import type { Question } from "./questions.js";

const IDS = { label: "Ids", hint: "One on each line, as in your data" };
const PAIRS = {
  label: "Pairs",
  hint: "A source, a comma and a destination on each line. Put quotes round an id that has a comma or ends in a space",
};
const WORDS = {
  nodes: IDS,
  partners: IDS,
  pairs: PAIRS,
  edges: PAIRS,
  smiles: { label: "SMILES", hint: "One on each line" },
};

export const ITEM_LABELS = { "/nodes": "Ids", "/pairs": "Pairs", "/edges": "Pairs", "/smiles": "SMILES" };

interface Props {
  question: Question;
  text: string;
  file?: File;
  onText(text: string): void;
  onFile(file: File): void;
}

export function ItemsField({ question, text, file, onText, onFile }: Props): JSX.Element {
  if (question !== "file") return <LinesField {...WORDS[question]} value={text} onChange={onText} />;
  return (
    <DropZone
      label={file?.name ?? "Drop a file here, or choose one"}
      hint="A table of SMILES, .smi, SDF or XYZ"
      onFiles={([first]) => onFile(first)}
    />
  );
}
