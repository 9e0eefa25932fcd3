// Ids are kept as typed, so two that only look the same would split a node's edges between them.
import { isAscii } from "node:buffer";
import { counted, quoted, refusal } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";

/** The rows whose ids may have a plainer spelling: they start or end with a space, or are not ASCII. */
function* doubtfulRows(ids: StringTable): Generator<number> {
  const { bytes, offsets } = ids.arrays();
  const allAscii = isAscii(bytes);
  for (let row = 0; row < ids.count; row++) {
    const start = offsets[row];
    const end = offsets[row + 1];
    if (bytes[start] <= 0x20 || bytes[end - 1] <= 0x20 || !(allAscii || isAscii(bytes.subarray(start, end)))) yield row;
  }
}

/**
 * Refuses an id that differs from another only in outer spaces or in how its accents are encoded, unless both are among
 * the first `declared`, which a table of nodes lists. Returns the warnings about other ids with such spaces.
 */
export function checkTwinIds(fileOf: (row: number) => string, ids: StringTable, declared: number): string[] {
  const padded: number[] = [];
  for (const row of doubtfulRows(ids)) {
    const id = ids.text(row);
    const plain = id.trim().normalize("NFC");
    if (plain === id) continue;
    const isPadded = id !== id.trim();
    const twin = ids.findText(plain);
    if (twin >= 0 && Math.max(row, twin) >= declared) {
      const detail =
        `The ids ${quoted(id)} and ${quoted(plain)} differ only in ${isPadded ? "spaces" : "how their accents are encoded"}. ` +
        "Write them alike or, if they are two nodes, list both in a table of nodes.";
      throw refusal("invalid-rows", { file: fileOf(Math.max(row, twin)), value: id, detail });
    }
    if (isPadded) padded.push(row);
  }
  if (padded.length === 0) return [];
  const finding = `Found ${counted(padded.length, "node id")} with a space at one end, such as ${quoted(ids.text(padded[0]))}`;
  return [`${finding}. Ids are kept as typed, so the space is part of the id.`];
}
