import type { Logger } from "pino";
import type { Database } from "../db/database.js";
import type { DataFolder } from "./data-folder.js";
import type { Entries } from "./processes/child.js";

/** What the worker and the predictor work with. */
export interface Workplace {
  database: Database;
  data: DataFolder;
  entries: Entries;
  log: Logger;
}
