import { memoryBytes } from "../../native/addon.js";
import type { Addon } from "../../native/binding.js";
import { checkSize, type Stored } from "../../storage/arrays.js";
import type { Allocation } from "../memory-pool.js";

/** Constant values, at least one, where the addon can read them: in their file if they have one. */
export function hostTable(addon: Addon, values: Stored<Float32Array>): Allocation {
  if ("file" in values) checkSize(values, 4);
  const region =
    "file" in values ? addon.mapFile({ file: values.file, memoryBytes }) : addon.reserve({ bytes: values.byteLength });
  if (!("file" in values)) addon.write({ matrix: { region, offset: 0, rows: 1, columns: values.length }, values });
  return { region, offset: 0, free: () => addon.unmap({ region }) };
}
