import os from "node:os";
import { writeMerged } from "../../../datasets/segments/merge.js";
import type { MergeCommand } from "../messages.js";
import { listenToParent, resultOf, sendToParent } from "../parent.js";

listenToParent<MergeCommand>(async ({ folder, workFolder }) => {
  os.setPriority(Math.max(os.getPriority(), os.constants.priority.PRIORITY_BELOW_NORMAL));
  sendToParent(await resultOf(() => writeMerged(folder, workFolder)));
});
