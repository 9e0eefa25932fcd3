import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, it } from "vitest";
import { type DatasetFile, importDataset } from "../../../src/datasets/import.js";
import { type PreviewSource, previewFiles } from "../../../src/datasets/upload/preview.js";
import type { FilePreview } from "../../../src/spec/preview.js";
import { zip } from "../packing.js";

const newFolder = (): string => fs.mkdtempSync(path.join(process.env.TEST_SCRATCH ?? os.tmpdir(), "preview-"));

/** A key is a file's name, or `part=name`. In a text, " / " ends a line. */
function write(contents: Record<string, string | Buffer>): PreviewSource["files"] {
  const folder = newFolder();
  return Object.entries(contents).map(([key, content]) => {
    const [name, part] = key.split("=").reverse();
    fs.writeFileSync(path.join(folder, name), typeof content === "string" ? content.replaceAll(" / ", "\n") : content);
    return { name, part, path: path.join(folder, name) };
  });
}

const preview = async (
  contents: Parameters<typeof write>[0],
  more: Partial<PreviewSource> = {},
): Promise<FilePreview[]> => (await previewFiles({ files: write(contents), options: {}, ...more }, newFolder())).files;

const imported = (contents: Parameters<typeof write>[0]) =>
  importDataset({ files: write(contents) as DatasetFile[], options: {} }, path.join(newFolder(), "new"), newFolder());

const accounts = "id,label,age,vip / ann,good,31,yes / bob,bad,45,no";
const payments = "payer,payee,amount,date / ann,bob,12.5,2024-03-01";
const customers = "customer_id,city / c1,Oslo / c2,Rome";
const orders = "order_id,customer_id,placed,total / o1,c1,2024-03-01,4.5 / o2,c1,2024-03-02,7";
const smiles = "name,smiles,logp / ethanol,CCO,-0.3 / benzene,c1ccccc1,2.1";

it.each<[Record<string, string>, string[]]>([
  [{ "payments.csv": payments, "accounts.csv": accounts }, ["edges", "nodes"]],
  [{ "b.jsonl": '{"src":"ann","dst":"bob"}', "a.jsonl": '{"id":"ann"}' }, ["edges", "nodes"]],
  [{ "accounts.csv": accounts, "follows.csv": "follower,followed / ann,bob" }, ["nodes", "edges"]],
  [{ "orders.csv": orders, "customers.csv": customers }, ["tables.orders", "tables.customers"]],
  [{ "tables.payments=payments.csv": payments, "accounts.csv": accounts }, ["tables.payments", "tables.accounts"]],
  [{ "nodes-user.csv": accounts, "edges.user.pays.user.csv": payments }, ["nodes.user", "edges.user.pays.user"]],
  [{ "assay.csv": smiles }, ["molecules"]],
  [{ "values.csv": "name,y / a,1", "set.sdf": "" }, ["properties", "molecules"]],
  [{ "cora.tgz": "" }, ["archive"]],
  [{ "empty.csv": "" }, ["edges"]],
])("guesses the parts of %j", async (files, parts) => {
  expect((await preview(files)).map(({ part }) => part)).toEqual(parts);
});

it("gives roles and types, as guessed or as corrected", async () => {
  const options = { nodes: { types: { age: "category" as const } } };
  const [edges, nodes] = await preview({ "payments.csv": payments, "accounts.csv": accounts }, { options });
  expect(edges.tables[0].roles).toEqual({ src: "payer", dst: "payee", weight: "amount", time: "date" });
  expect(edges.tables[0].columns.map(({ type }) => type)).toEqual([undefined, undefined, "number", "date"]);
  expect(nodes.tables[0].columns.map(({ type }) => type)).toEqual([undefined, "category", "category", "boolean"]);
  const [molecules] = await preview({ "assay.csv": smiles });
  expect(molecules.tables).toMatchObject([{ part: "properties", roles: { smiles: "smiles", id: "name" } }]);
});

it("shows the rows of a table whose roles cannot be found, and says why", async () => {
  const [{ problem, tables }] = await preview({ "edges=e.csv": "x,y,z / 0.5,1.5,a" });
  expect(problem).toContain("There is no src column");
  expect(tables[0].rows).toEqual([["0.5", "1.5", "a"]]);
  const [unsure] = await preview({ "nodes=n.csv": "city,account / Oslo,ann / Oslo,bob" });
  expect(unsure.problem).toContain("could be a header or the first row");
  expect(unsure.tables[0].columns).toEqual([{ name: "city" }, { name: "account" }]);
});

it("shows how the tables of a zip link, and which table of a base new rows are for", async () => {
  const packed = zip({
    "customers.csv": customers.replaceAll(" / ", "\n"),
    "orders.csv": orders.replaceAll(" / ", "\n"),
  });
  const links = {
    part: "tables.orders",
    roles: { id: "order_id", time: "placed" },
    references: { customer_id: "customers" },
  };
  const [{ tables }] = await preview({ "tables=shop.zip": packed });
  expect(tables).toMatchObject([{ part: "tables.customers", roles: { id: "customer_id" } }, links]);
  const { report } = await imported({ "tables=shop.zip": packed });
  expect(await preview({ "orders-2024-03.csv": orders }, { base: { report, options: {} } })).toMatchObject([
    { tables: [links] },
  ]);
});

it("questions a guessed id before it blames rows, unless nothing speaks against the guess", async () => {
  const edges = { "edges=e.csv": "src,dst / ann,bob" };
  await expect(imported({ "nodes=n.csv": "id,account / 1,ann / 2,bob", ...edges })).rejects.toThrow(
    /^n\.csv: took "id" for the id column, but e\.csv names values of "account".*options\.nodes\.id/,
  );
  await expect(imported({ "nodes=n.csv": "city,account,age / Oslo,ann,1 / Oslo,bob,2", ...edges })).rejects.toThrow(
    /^n\.csv: took "city" for the id column, but it does not tell the rows apart, as "account" does/,
  );
  await expect(imported({ "nodes=n.csv": "id,age / ann,1 / eve,2", ...edges })).rejects.toThrow(/^e\.csv line 2/);
  await expect(imported({ "nodes=n.csv": "id,age / ann,1 / bob,2 / bob,3", ...edges })).rejects.toThrow(
    /^n\.csv line 4/,
  );
});
