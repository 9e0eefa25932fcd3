import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ArrayFile, ArrayType, NumberArray } from "../../engine/storage/arrays.js";
import { syncPath } from "../../engine/storage/files.js";
import { ArrayWriter, extensionOf } from "./array-files.js";
import { checksumOf, sealedManifest } from "./checksums.js";
import { MANIFEST_FILE, type Manifest, mapArrays, type StoredGraph, WHOLE_FORMAT } from "./manifest.js";
import { checkSound } from "./soundness.js";

const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function syncAndRename(from: string, to: string): void {
  for (const name of fs.readdirSync(from)) syncPath(path.join(from, name));
  syncPath(from);
  try {
    fs.renameSync(from, to);
  } catch (error) {
    // An attempt that died just after its rename has left the same dataset there.
    const manifestOf = (folder: string): Buffer => fs.readFileSync(path.join(folder, MANIFEST_FILE));
    const taken = errorCode(error) === "ENOTEMPTY" || errorCode(error) === "EEXIST";
    if (!taken || !manifestOf(from).equals(manifestOf(to))) throw error;
  }
  syncPath(path.dirname(to));
}

/** A dataset folder in the making. It also takes working files: those that the graph does not name are not published. */
export class Draft {
  private files = 0;

  constructor(readonly folder: string) {
    if (os.endianness() !== "LE") throw new Error("Datasets are little-endian, and this machine is not.");
    fs.mkdirSync(folder);
  }

  writer<T extends NumberArray>(stem: string, type: ArrayType<T>): ArrayWriter<T> {
    return new ArrayWriter(path.join(this.folder, `${this.files++}-${stem}${extensionOf(type)}`), type);
  }

  write<T extends NumberArray>(stem: string, type: ArrayType<T>, values: NoInfer<T>): ArrayFile {
    const writer = this.writer(stem, type);
    writer.append(values);
    return writer.finish();
  }

  /** Frees a working file's disk space early. */
  discard({ file }: ArrayFile): void {
    fs.rmSync(file);
  }

  /** After this returns, `destination` is whole and on disk; until then it does not exist. */
  publish(graph: StoredGraph, destination: string): void {
    checkSound(graph);
    const checksums: Manifest["checksums"] = {};
    const relative = mapArrays(graph, ({ file, length }) => {
      checksums[path.basename(file)] ??= checksumOf(file);
      return { file: path.basename(file), length };
    });
    this.publishAs({ format: WHOLE_FORMAT, generation: 0, ...relative, checksums }, destination);
  }

  /** The same for a manifest that is ready, all of whose files are in this folder. */
  publishAs(manifest: Manifest, destination: string): void {
    for (const name of fs.readdirSync(this.folder)) {
      if (!manifest.checksums[name]) fs.rmSync(path.join(this.folder, name));
    }
    fs.writeFileSync(path.join(this.folder, MANIFEST_FILE), sealedManifest(manifest));

    fs.mkdirSync(path.dirname(destination), { recursive: true });
    try {
      syncAndRename(this.folder, destination);
    } catch (error) {
      if (errorCode(error) !== "EXDEV") throw error;
      const beside = fs.mkdtempSync(`${destination}.partial-`);
      try {
        fs.cpSync(this.folder, beside, { recursive: true });
        fs.chmodSync(beside, fs.statSync(this.folder).mode);
        syncAndRename(beside, destination);
      } finally {
        fs.rmSync(beside, { recursive: true, force: true });
      }
    }
  }
}
