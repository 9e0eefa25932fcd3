import type { JSX } from "preact";
import { useState } from "preact/hooks";

interface Props {
  label: string;
  hint: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
}

export function DropZone({ label, hint, multiple, onFiles }: Props): JSX.Element {
  const [isOver, setIsOver] = useState(false);
  function hover(event: DragEvent): void {
    event.preventDefault();
    setIsOver(event.type === "dragover");
  }
  function drop(event: DragEvent): void {
    hover(event);
    onFiles([...(event.dataTransfer?.files ?? [])]);
  }
  function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    onFiles([...(input.files ?? [])]);
    // Or a file that has been mended could not be chosen again.
    input.value = "";
  }
  return (
    <label class={isOver ? "drop over" : "drop"} onDragOver={hover} onDragLeave={hover} onDrop={drop}>
      <input class="unseen" type="file" multiple={multiple} onChange={choose} />
      <b>{label}</b>
      <small>{hint}</small>
    </label>
  );
}
