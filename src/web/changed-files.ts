import type { Call } from "./curl.js";

/** A browser will not read a file that was edited after it was chosen, and reports only that the request failed. */
export async function assertUnchanged(parts: Call["parts"] = []): Promise<void> {
  for (const [, file] of parts) {
    if (typeof file === "string") continue;
    try {
      // A file that was empty when it was chosen has no first byte to ask for.
      await (file.size > 0 ? file.slice(0, 1) : file).arrayBuffer();
    } catch (cause) {
      throw new Error(`${file.name} has been changed or moved since it was chosen. Choose it again.`, { cause });
    }
  }
}
