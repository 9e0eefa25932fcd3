import type { JSX } from "preact";
import { Problem } from "../problem.js";
import { type ChosenFile, kindOf } from "./chosen-files.js";
import { FileCard } from "./file-card.js";
import type { Previews } from "./use-preview.js";

interface Props {
  chosen: ChosenFile[];
  previews: Previews;
  /** The linked tables of the dataset that the files add to. */
  baseTables: string[];
  labels: Record<string, string>;
  onChange(chosen: ChosenFile[]): void;
}

export function FileCards({ chosen, previews, baseTables, labels, onChange }: Props): JSX.Element | null {
  if (chosen.length === 0) return null;
  const previewOf = ({ file }: ChosenFile) => previews.files.get(file.name);
  const tables = chosen.flatMap((one) => previewOf(one)?.tables ?? []).filter(({ part }) => kindOf(part) === "tables");
  const parents = [...new Set([...baseTables, ...tables.map(({ types }) => types[0])])];

  function change(before: ChosenFile, after: ChosenFile, guessesAnew?: boolean): void {
    // A typed name makes the server unsure of the other files, so they keep the parts that are on show.
    const keepsOthers = !guessesAnew && after.part !== (before.part ?? previewOf(before)?.part);
    const settled = (one: ChosenFile): ChosenFile => ({ ...one, part: one.part ?? previewOf(one)?.part });
    onChange(chosen.map((one) => (one === before ? after : keepsOthers ? settled(one) : one)));
  }
  return (
    <div class="stack" aria-busy={!previews.isCurrent}>
      <small role="status">
        {previews.isCurrent ? "Guessed from the first rows. Correct what is wrong." : "Reading the first rows…"}
      </small>
      <Problem failure={previews.failure} labels={labels} />
      {chosen.map((one) => (
        <FileCard
          key={one.file.name}
          chosen={one}
          preview={previewOf(one)}
          parents={parents}
          onChange={(after, guessesAnew) => change(one, after, guessesAnew)}
          onRemove={() => onChange(chosen.filter((other) => other !== one))}
        />
      ))}
    </div>
  );
}
