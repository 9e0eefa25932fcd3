import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { TextField } from "./fields.js";

const PAUSE_MS = 200;

/** It reports its text, trimmed, when the typing pauses. */
export function SearchBox({ label, onSearch }: { label: string; onSearch(text: string): void }): JSX.Element {
  const [text, setText] = useState<string>();
  useEffect(() => {
    if (text === undefined) return;
    const timer = setTimeout(onSearch, PAUSE_MS, text.trim());
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <search>
      <TextField label={label} value={text ?? ""} onChange={setText} />
    </search>
  );
}
