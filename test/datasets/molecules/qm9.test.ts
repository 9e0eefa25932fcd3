// QM9's three published layouts, each holding one made-up hydrogen molecule.
import { expect, it } from "vitest";
import { startMirror } from "../catalog/mirror.js";
import { npy, zip } from "../packing.js";
import { type Imported, idsOf, imported, importSource, newFolder, refused, rowsOf } from "../uploads.js";

/** A tar.bz2 of one XYZ file, titled "gdb 1", whose U0 is -1.17 hartree. Node cannot write bzip2. */
const ORIGINAL = Buffer.from(
  "QlpoOTFBWSZTWUJO3+wAAKtfkOyQQAP/4ghkCAr0wR5wABAICCAAkg1PVPRMhG01DIaMIBtTT1BJFMptJkDR6gGQAAe6/zMCCUBAi3vbUaLKqU" +
    "CGRsabXvNq5TolSFbVRI6Xo5vHW0ZocgDA1+KEEmSNTuWOKxhY5rAvLmNCy4DmupgvI9Yy3zv4G0uu6PQtM21IGcrPHt8SgZ+BuSlnVID2yMwj" +
    "ESamzR+n2FOrtbf0oKUoD+LuSKcKEghJ2/2A",
  "base64",
);
/** U0 of a free hydrogen atom, in hartree (Ramakrishnan et al., 2014). */
const HYDROGEN_U0 = -0.500273;
const positions = npy("<f4", [2, 3], [0, 0, 0, 0.74, 0, 0]);
const integers = (...values: number[]): Buffer => npy("<i8", [values.length], values);

function firstValue({ nodes }: Imported, name: string): number {
  return rowsOf(nodes.numbers[0])[0][nodes.numbers[0].columns.findIndex((column) => column.name === name)];
}

it("works out atomisation energies from the original archive, and refuses half of it", async () => {
  const data = await imported({ archive: ORIGINAL });
  expect([idsOf(data), data.report.nodeTypes[0].columns.length]).toEqual([["gdb_1"], 19]);
  expect(firstValue(data, "U0_atom")).toBeCloseTo(-1.17 - 2 * HYDROGEN_U0, 5);
  const half = ORIGINAL.subarray(0, ORIGINAL.length >> 1);
  expect((await refused({ archive: half })).message).toContain("bzip2 data cannot be read");
});

it("infers the bonds that qm9_eV.npz lacks, and takes its small energies as atomisation energies", async () => {
  const members = {
    "N.npy": integers(2),
    "Z.npy": integers(1, 1),
    "R.npy": positions,
    "U0.npy": npy("<f4", [1], [-4.5]),
  };
  const data = await imported({ archive: zip(members) });
  expect([data.counts, firstValue(data, "U0_atom")]).toEqual([{ molecules: 1, atoms: 2, bonds: 1 }, -4.5]);
});

it("downloads qm9_edge.npz, here from a mock server, and names its targets in DGL's order", async () => {
  const hydrogen = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0];
  const archive = zip({
    "n_node.npy": integers(2),
    "n_edge.npy": integers(2),
    "node_attr.npy": npy("<f4", [2, 11], [...hydrogen, ...hydrogen]),
    "node_pos.npy": positions,
    "src.npy": integers(0, 1),
    "dst.npy": integers(1, 0),
    "edge_attr.npy": npy("<f4", [2, 4], [1, 0, 0, 0, 1, 0, 0, 0]),
    "targets.npy": npy(
      "<f4",
      [1, 19],
      Array.from({ length: 19 }, (_, i) => i + 0.5),
    ),
  });
  const base = await startMirror((request, reply) =>
    request.url === "/qm9_edge.npz" ? reply.end(archive) : reply.writeHead(404).end(),
  );
  const qm9From = (mirror: string) => importSource({ catalog: "qm9", site: { folder: newFolder(), mirror } });
  const data = await qm9From(base);
  expect([data.counts, data.report.nodeTypes[0].label]).toEqual([{ molecules: 1, atoms: 2, bonds: 1 }, "homo"]);
  expect(["mu", "homo", "G_atom", "C"].map((name) => firstValue(data, name))).toEqual([0.5, 2.5, 15.5, 18.5]);
  await expect(qm9From(`${base}/gone`)).rejects.toThrow("status 404");
});
