import fs from "node:fs";

export function withOpenFile<R>(file: string, use: (descriptor: number) => R): R {
  const descriptor = fs.openSync(file, "r");
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Of a file or a folder. */
export const syncPath = (name: string): void => withOpenFile(name, fs.fsyncSync);
