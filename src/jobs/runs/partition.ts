import path from "node:path";
import type { RunContext } from "./context.js";

/** Inside the dataset version's folder, so that they are deleted with it. */
export const partitionFolder = ({ datasetFolder }: RunContext): string => path.join(datasetFolder, "partitions");
