import type { JSX } from "preact";
import type { Dataset } from "../../../spec/dataset-reply.js";
import { figure } from "../../wording.js";

function importState({ progress, conformers }: Dataset): { text: string; share?: number } {
  if (conformers) {
    const { done, total } = conformers;
    return { text: `Making conformers: ${figure(done)} of ${figure(total)}`, share: done / total };
  }
  if (!progress) return { text: "Reading the data…" };
  const { file, bytes, totalBytes } = progress;
  return {
    text: `Downloading ${file}: ${figure(bytes / 1e6)} MB so far`,
    share: totalBytes ? bytes / totalBytes : undefined,
  };
}

export function ImportProgress(dataset: Dataset): JSX.Element {
  const { text, share } = importState(dataset);
  return (
    <section class="card">
      <p class="quiet">{text}</p>
      <progress aria-label="Import" value={share} />
    </section>
  );
}
