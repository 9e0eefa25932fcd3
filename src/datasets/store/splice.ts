// Puts a dataset's arrays together from their shared files and its segments, so that nothing else needs to know of those.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { ArrayFile, NumberArray } from "../../engine/storage/arrays.js";
import { ArrayWriter, type Elements, type LazyFile, openElements, readPieces, typeOfFile } from "./array-files.js";
import { EditedElements } from "./edited-elements.js";
import { type Manifest, mapArrays, segmentedArrays } from "./manifest.js";
import { type Edits, openSegment } from "./segment-file.js";

/** A dataset whose segments change no more than this is spliced in memory when it is opened. */
const IN_MEMORY_BYTES = 1 << 24;

export const bytesIn = ({ file, length }: ArrayFile): number => length * typeOfFile(file).BYTES_PER_ELEMENT;

export class SplicedArray implements LazyFile {
  private opened?: Elements;

  /** `scratchFile` is where it is written if its file is asked for. `edits` are those that no segment holds yet. */
  constructor(
    readonly length: number,
    readonly shared: string,
    private readonly open: () => Elements,
    private readonly scratchFile: string,
    readonly edits?: Edits,
  ) {}

  get file(): string {
    const { scratchFile } = this;
    if (fs.existsSync(scratchFile)) return scratchFile;
    fs.mkdirSync(path.dirname(scratchFile), { recursive: true });
    const partial = `${scratchFile}.${randomUUID()}`;
    try {
      this.write(partial);
      // Another rank may have been quicker, and all should map the same file.
      if (!fs.existsSync(scratchFile)) fs.renameSync(partial, scratchFile);
    } finally {
      fs.rmSync(partial, { force: true });
      this.opened = undefined;
    }
    return scratchFile;
  }

  elements(): Elements {
    this.opened ??= this.open();
    return this.opened;
  }

  write(file: string): void {
    const { type } = this.elements();
    const writer = new ArrayWriter(file, type);
    // Pieces of 2 MiB or more are cached in huge pages.
    for (const piece of readPieces(this, type, 32)) writer.appendNow(piece);
  }
}

/** The manifest with a SplicedArray for each array that has segments. Nothing is read until one is used. */
export function withSegments(manifest: Manifest, scratchFolder: string): Manifest {
  if (!manifest.segments) return manifest;
  const names = manifest.segments;
  let segments: ReturnType<typeof openSegment>[] | undefined;

  function open(merged: ArrayFile, shared: string): Elements {
    try {
      segments ??= names.map((name) => openSegment(path.join(path.dirname(shared), name)));
      const name = path.basename(shared);
      const length = manifest.checksums[name].bytes / typeOfFile(name).BYTES_PER_ELEMENT;
      return segments
        .flatMap((editsOf) => editsOf(name) ?? [])
        .reduce((below: Elements, edits) => new EditedElements(below, edits), openElements({ file: shared, length }));
    } catch (error) {
      // A merge removes the segments once its files are in place.
      if (fs.existsSync(merged.file)) return openElements(merged);
      throw error;
    }
  }

  const arrays = new Map(
    segmentedArrays(manifest).map(({ file, length, shared }) => {
      const scratchFile = path.join(scratchFolder, `spliced-${manifest.sha256}`, path.basename(file));
      return [file, new SplicedArray(length, shared, () => open({ file, length }, shared), scratchFile)];
    }),
  );
  return mapArrays(manifest, (array) => arrays.get(array.file) ?? array);
}

let usualScratchFolder: string | undefined;

/** For a process that runs one job: the scratch folder of every dataset that is opened without one. */
export function useSpliceFolder(folder: string | undefined): void {
  usualScratchFolder = folder;
}

function inSharedMemory(array: SplicedArray): NumberArray {
  const elements = array.elements();
  const values = new elements.type(new SharedArrayBuffer(array.length * elements.type.BYTES_PER_ELEMENT));
  elements.read(0, values);
  return values;
}

/**
 * The manifest as the engine takes it: an array that has segments is in shared memory, or in a file under `scratchFolder`
 * that is written on first use. Either can be posted to a thread.
 */
export function splicedForEngine(manifest: Manifest, scratchFolder = usualScratchFolder): Manifest {
  if (!manifest.segments) return manifest;
  const bytes = segmentedArrays(manifest).reduce((sum, array) => sum + bytesIn(array), 0);
  const inMemory = scratchFolder === undefined || bytes <= IN_MEMORY_BYTES;
  return mapArrays(withSegments(manifest, scratchFolder ?? ""), (array) => {
    if (!(array instanceof SplicedArray)) return array;
    if (inMemory) return inSharedMemory(array);
    let file: string | undefined;
    return {
      length: array.length,
      get file(): string {
        file ??= array.file;
        return file;
      },
    };
  });
}
