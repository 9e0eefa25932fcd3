import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Call, curlCommand } from "../curl.js";
import { SERVER, storedKey } from "../server.js";

export function Command({ calls }: { calls: Call[] }): JSX.Element {
  const text = calls.map((call) => curlCommand(call, SERVER, storedKey() !== undefined)).join("\n");
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <details class="command">
      <summary>The same with curl</summary>
      <div>
        <pre>{text}</pre>
        {/* Pages over plain HTTP, other than localhost's, have no clipboard. */}
        {navigator.clipboard && (
          <button type="button" onClick={copy}>
            {copied === text ? "Copied" : "Copy"}
          </button>
        )}
      </div>
    </details>
  );
}
