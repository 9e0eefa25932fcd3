import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import tar from "tar-stream";
import { afterEach, describe, expect, it, vi } from "vitest";
import { locateLocal } from "../../../src/datasets/archives/folder.js";
import { unpackArchive } from "../../../src/datasets/archives/unpack.js";
import { checkUnpacked, fileBytes } from "../../../src/datasets/file-bytes.js";
import { npy, tarball, zip } from "../packing.js";
import { newFolder, refused, saved } from "../uploads.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const EDGES = "src_id,dst_id\n0,1\n";

type Header = Parameters<ReturnType<typeof tar.pack>["entry"]>[0];

async function tarOf(...headers: Header[]): Promise<Buffer> {
  const pack = tar.pack();
  for (const header of headers) pack.entry(header, header.type ? "" : "new");
  pack.finalize();
  const chunks: Buffer[] = [];
  for await (const chunk of pack) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks);
}

/** A folder to unpack in, beside a file that must be neither read nor changed. */
function site(): { home: string; scratch: string; outside: string } {
  const home = newFolder();
  const [scratch, outside] = [path.join(home, "scratch"), path.join(home, "outside.csv")];
  fs.mkdirSync(scratch);
  fs.writeFileSync(outside, EDGES);
  return { home, scratch, outside };
}

function expectUntouched({ home, scratch, outside }: ReturnType<typeof site>): void {
  expect(fs.readdirSync(home)).toEqual(["outside.csv", "scratch"]);
  expect([fs.readFileSync(outside, "utf8"), fs.statSync(outside).nlink]).toEqual([EDGES, 1]);
  const made = fs.readdirSync(scratch, { recursive: true, withFileTypes: true });
  expect(made.filter((entry) => !entry.isFile() && !entry.isDirectory())).toEqual([]);
}

/** Changes the unpacked size that the directory states for the last entry. */
function stating(archive: Buffer, size: number): Buffer {
  archive.writeUInt32LE(size, archive.lastIndexOf("PK\x01\x02", undefined, "latin1") + 24);
  return archive;
}

afterEach(() => vi.restoreAllMocks());

describe("paths", () => {
  it.each(["../../outside.csv", "a/../../../outside.csv", "..\\..\\outside.csv", "C:/outside.csv", "absolute"])(
    "an entry called %s is refused in zip, npz and tar",
    async (text) => {
      const place = site();
      const name = text === "absolute" ? place.outside : text;
      for (const packed of [
        zip({ [name]: "new" }),
        zip({ [`${name}.npy`]: npy("<i8", [1], [1]) }),
        await tarOf({ name }),
      ]) {
        await expect(unpackArchive(saved("a", packed), place.scratch)).rejects.toMatchObject({ code: "damaged-file" });
      }
      expectUntouched(place);
    },
  );

  it("a tar's links and devices are never made, and a hard link reaches only its own entries", async () => {
    const place = site();
    const packed = await tarOf(
      { name: "soft", type: "symlink", linkname: place.outside },
      { name: "up", type: "symlink", linkname: place.home },
      { name: "up/outside.csv" },
      { name: "hard", type: "link", linkname: place.outside },
      { name: "relative", type: "link", linkname: "../../outside.csv" },
      { name: "twin", type: "link", linkname: "up/outside.csv" },
      ...(["character-device", "block-device", "fifo"] as const).map((type) => ({ name: type, type })),
    );
    const archive = await unpackArchive(saved("a.tar", packed), place.scratch);
    expect(archive.names()).toEqual(["up/outside.csv", "twin"]);
    expect(fs.readFileSync(archive.find("twin")?.path ?? "", "utf8")).toBe("new");
    expectUntouched(place);
  });

  it("a zip's symbolic link is only its text", async () => {
    const place = site();
    const packed = zip({ soft: place.outside });
    const directory = packed.indexOf("PK\x01\x02", 0, "latin1");
    packed.writeUInt8(3, directory + 5);
    packed.writeUInt16LE(0o120777, directory + 40);
    const archive = await unpackArchive(saved("a.zip", packed), place.scratch);
    expect(fs.readFileSync(archive.find("soft")?.path ?? "", "utf8")).toBe(place.outside);
    expectUntouched(place);
  });

  it("metadata.yaml and meta.yaml cannot name a file outside", async () => {
    const { outside } = site();
    for (const name of [outside, "../".repeat(20) + outside]) {
      const graphbolt = { graph: { nodes: [{ num: 2 }], edges: [{ format: "csv", path: name }] } };
      const dgl = { node_data: [], edge_data: [{ file_name: name }] };
      for (const [file, content] of [
        ["metadata.yaml", graphbolt],
        ["meta.yaml", dgl],
      ] as const) {
        expect((await refused({ archive: zip({ [file]: JSON.stringify(content) }) })).message).toMatch(
          /beside it|not a file in the archive/,
        );
      }
    }
  });

  it.each(["file", "folder", "pipe"])(
    "a local import takes no link to an outside file or folder, and no pipe: %s",
    async (kind) => {
      const { home, scratch, outside } = site();
      const entry = path.join(scratch, "entry");
      if (kind === "pipe") execFileSync("mkfifo", [entry]);
      else fs.symlinkSync(kind === "file" ? outside : home, entry);
      for (const name of ["entry", "entry/outside.csv", "../outside.csv", outside]) {
        await expect(locateLocal(scratch, "archive", name)).rejects.toMatchObject({ code: "invalid-path" });
      }
      await expect(unpackArchive({ name: "set", path: scratch }, newFolder())).rejects.toMatchObject({
        code: "invalid-path",
      });
    },
  );
});

describe("sizes", () => {
  it("may have any ratio up to 1 GiB, and 500 to 1 up to 1 TiB", () => {
    checkUnpacked("a", 1, GIB);
    checkUnpacked("a", GIB, 500 * GIB);
    expect(() => checkUnpacked("a", 1, GIB + 1)).toThrow("500 times");
    expect(() => checkUnpacked("a", GIB, 500 * GIB + 1)).toThrow("500 times");
    expect(() => checkUnpacked("a", 100 * GIB, 1025 * GIB)).toThrow("1024 GiB");
  });

  it("refuse a zip by its directory, before anything is written", async () => {
    const scratch = newFolder();
    const bomb = saved("a.zip", stating(zip({ first: "a", last: "b" }), 2 * GIB));
    await expect(unpackArchive(bomb, scratch)).rejects.toMatchObject({ status: 413 });
    expect(fs.readdirSync(scratch, { recursive: true })).toHaveLength(1);
  });

  it("hold a zip's entry to the size that it states", async () => {
    expect((await refused({ archive: stating(zip({ a: Buffer.alloc(MIB) }), 10) })).code).toBe("damaged-file");
  });

  it("refuse a tar.gz by an entry's header", async () => {
    const pack = tar.pack();
    pack.entry({ name: "zeros", size: 4 * GIB }).on("error", () => {});
    const { value: header } = await pack[Symbol.asyncIterator]().next();
    expect((await refused({ archive: zlib.gzipSync(header) })).status).toBe(413);
  });

  it("refuse a gzip bomb before its reader has had much of it", async () => {
    const bomb = saved("a.gz", Buffer.concat(Array(4000).fill(zlib.gzipSync(Buffer.alloc(4 * MIB)))));
    let given = 0;
    async function read(): Promise<void> {
      for await (const chunk of fileBytes(bomb)) given += chunk.length;
    }
    await expect(read()).rejects.toMatchObject({ status: 413 });
    expect(given).toBeLessThanOrEqual(16 * MIB);
  });

  it("count the disk's free space", async () => {
    const entries = { a: Buffer.alloc(20 * MIB) };
    vi.spyOn(fs, "statfsSync").mockReturnValue({
      ...fs.statfsSync("."),
      bsize: MIB,
      blocks: 1000,
      bavail: 30,
    } as never);
    for (const archive of [zip(entries), await tarball(entries)]) {
      expect(await refused({ archive })).toMatchObject({
        status: 507,
        message: expect.stringContaining("10 MB to spare"),
      });
    }
  });
});
