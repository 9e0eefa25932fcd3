import { ensureOutput } from "../../runs/output-formats.js";
import type { ConvertAnswer, ConvertCommand } from "../messages.js";
import { listenToParent, resultOf, sendToParent } from "../parent.js";

listenToParent<ConvertCommand>(async ({ call, folder, format }) => {
  sendToParent({ ...(await resultOf(() => ensureOutput(folder, format))), call } satisfies ConvertAnswer);
});
