import type { Logger } from "pino";
import type { Database } from "../db/database.js";
import type { Entries } from "./processes/child.js";
import type { DataFolder } from "./upkeep/data-folder.js";

/** Where datasets may come from, besides uploads. */
export interface ImportSources {
  /** An address that serves the catalogue's files. */
  mirror?: string;
  /** Requests may name files in it. Unset, they may not. */
  importDir?: string;
}

/** The stores and settings that the worker, the predictor and upkeep share. */
export interface WorkerContext extends ImportSources {
  database: Database;
  data: DataFolder;
  entries: Entries;
  log: Logger;
}
