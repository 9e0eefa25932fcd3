import fs from "node:fs";
import path from "node:path";

/** Present from the beginning of a database's first start to its end. Nothing is stored before that. */
export const CREATING_FILE = "creating";

export const isCreated = (folder: string): boolean =>
  fs.existsSync(path.join(folder, "data")) && !fs.existsSync(path.join(folder, CREATING_FILE));
