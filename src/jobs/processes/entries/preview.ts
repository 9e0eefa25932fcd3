import { previewFiles } from "../../../datasets/upload/preview.js";
import { guardMemory } from "../memory-guard.js";
import type { PreviewCommand } from "../messages.js";
import { listenToParent, resultOf, sendToParent } from "../parent.js";

const MOST_BYTES = 2 ** 30;

listenToParent<PreviewCommand>(async ({ source, scratchFolder }) => {
  guardMemory(MOST_BYTES, "Preview only the first rows.", (error) => sendToParent({ kind: "failed", error }));
  sendToParent(await resultOf(() => previewFiles(source, scratchFolder)));
});
