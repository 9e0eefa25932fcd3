import fs from "node:fs/promises";
import path from "node:path";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import type { DatasetReport } from "../../src/spec/report.js";
import { form } from "../api/client.js";
import { onEachDatabase, refused } from "./visit.js";

const MARKUP = "<img src=x onerror=alert(1)> it's $HOME";
const PEOPLE = ["id,account,zip,label", `1,ann,10115,${MARKUP}`, "2,bob,80331,bad"];
const PAYMENTS = ["payer,payee,amount", "ann,bob,12.5"];
const CUSTOMERS = ["customer_id,city", "c1,Oslo", "c2,Rome"];
const ORDERS = ["order_id,customer_id,placed,total", "o1,c1,2024-03-01,4.5", "o2,c2,2024-03-02,7"];

onEachDatabase("uploads and datasets", (visit) => {
  const field = (file: string, label: string): Locator =>
    visit.tab.page.getByRole("group", { name: file }).getByLabel(label, { exact: true });
  const shown = (file: string, label: string): Promise<string | null> =>
    field(file, label).locator("option:checked").textContent();
  const previewed = (): Promise<void> => visit.tab.sees("Guessed from the first rows");
  const name = (text: string): Promise<void> => visit.tab.page.getByLabel("Name", { exact: true }).fill(text);

  test("shows first rows and guesses, points at a wrong id, and takes the corrections", async () => {
    const { tab, client, folder } = visit;
    const files = { "payments.csv": PAYMENTS, "my people; v2.csv": PEOPLE };
    await tab.go("datasets");
    await tab.drop(files);
    await previewed();
    expect(await shown("payments.csv", "Holds")).toBe("Edges");
    expect(await shown("payments.csv", "Source column")).toBe("payer (guessed)");
    expect(await shown("my people", "Type of zip")).toBe("number (guessed)");
    await tab.sees(MARKUP);
    await name("  up bank ");
    await tab.press("Upload");
    expect(await tab.page.getByRole("alert").innerText()).toMatch(
      /^my people; v2\.csv: took "id" for the id column.*"account".*in "Id column"/,
    );
    expect(tab.faults.splice(0)).toEqual([refused(422)]);
    await tab.look("upload-refused");

    await field("my people", "Id column").selectOption("account");
    await field("my people", "Type of zip").selectOption("category");
    await field("my people", "Type of id").selectOption("Leave out");
    await field("my people", "Node type").fill(" person ");
    for (const end of ["Source type", "Destination type"]) await field("payments.csv", end).fill("person");
    await field("payments.csv", "Relation").fill("pays ");
    await tab.press("Upload");
    await tab.page.getByRole("heading", { name: "up bank@1" }).waitFor();
    expect(await client.ok<DatasetReport>("GET", "/v1/datasets/up%20bank/report")).toMatchObject({
      nodeTypes: [{ name: "person", columns: [{ name: "zip", type: "category" }, { name: "label" }] }],
      relations: [{ src: "person", name: "pays", dst: "person" }],
    });
    await tab.sees(`${MARKUP} (1)`);
    expect(await tab.page.locator("img").count()).toBe(0);
    await tab.look("dataset-uploaded");

    await tab.press("Add rows");
    await tab.drop({ "more; v2.csv": PAYMENTS });
    await previewed();
    await fs.writeFile(path.join(folder, "more; v2.csv"), PAYMENTS.join("\n"));
    expect(await visit.runCommand()).toMatchObject({ name: "up bank", version: 2, counts: { edges: 2 } });
  });

  test("links several tables, adds rows to one, and deletes the version that a search finds", async () => {
    const { tab } = visit;
    await tab.go("datasets");
    await tab.drop({ "orders.csv": ORDERS, "customers.csv": CUSTOMERS });
    await previewed();
    expect(await shown("orders.csv", "Holds")).toBe("A linked table");
    expect(await shown("orders.csv", "customer_id refers to")).toBe("→ customers (guessed)");
    await tab.look("upload-linked");
    await name("up shop");
    await tab.press("Upload");
    const orders = tab.page.getByRole("table", { name: "Linked tables" }).locator("tbody tr").first();
    expect(await orders.innerText()).toMatch(/orders\s+2\s+order_id\s+placed\s+customer_id → customers/);
    await tab.look("dataset-linked");

    await tab.press("Add rows");
    await tab.drop({ "orders-april.csv": [ORDERS[0], "o3,c1,2024-04-01,9"] });
    await previewed();
    expect(await field("orders-april.csv", "Table name").inputValue()).toBe("orders");
    await tab.press("Upload");
    await tab.sees(/^5 nodes.*based on up shop@1/);

    await tab.go("datasets");
    await tab.page.getByLabel("Search datasets").fill("UP SH");
    const rows = tab.page.getByRole("table", { name: "Datasets" }).locator("tbody tr");
    await expect.poll(() => rows.count()).toBe(2);
    await tab.look("datasets");
    await tab.control("up shop@2").click();
    await tab.press("Delete");
    await tab.press("Delete up shop@2 for good");
    await tab.sees("Upload your data");
    expect((await visit.client.request("GET", "/v1/datasets/up%20shop@2")).status).toBe(404);
  });

  test("says that a file has changed, takes SMILES as molecules, and leaves the user where they went", async () => {
    const { tab, folder } = visit;
    const file = path.join(folder, "up-assay.csv");
    await fs.writeFile(file, "structure,logp\nCCO,-0.3\n");
    await fs.utimes(file, 1e9, 1e9);
    await tab.go("datasets");
    await tab.page.locator("[type=file]").setInputFiles(file);
    await previewed();
    expect(await shown("up-assay.csv", "Holds")).toBe("Molecules");
    expect(await shown("up-assay.csv", "SMILES column")).toBe("structure (guessed)");
    await fs.appendFile(file, "c1ccccc1,2.1\n");
    await tab.press("Upload");
    await tab.sees("up-assay.csv has been changed or moved since it was chosen");

    await tab.page.locator("[type=file]").setInputFiles(file);
    await tab.sees("c1ccccc1");
    const reply = tab.page.waitForResponse((response) => response.request().method() === "POST");
    await tab.press("Upload");
    await tab.go("models");
    expect(await (await reply).json()).toMatchObject({ kind: "molecules", counts: { molecules: 2 } });
    await tab.page.evaluate(() => new Promise(requestAnimationFrame));
    expect(tab.page.url()).toMatch(/#\/models$/);
  });

  test("previews the head of a large file, and takes the time column of labels", async () => {
    const { tab } = visit;
    await tab.go("datasets");
    const long = Array.from({ length: 30_000 }, (_, row) => `a,b,${"x".repeat(70)}${row % 2}`);
    await tab.drop({ "edges.csv": ["src,dst,note", ...long] });
    await previewed();
    expect(await shown("edges.csv", "Destination column")).toBe("dst (guessed)");
    await tab.drop({ "edges.csv": ["src,dst", "a,b"], "labels.csv": ["id,seen,churn", "a,1,no", "a,2,yes"] });
    await field("labels.csv", "Holds").selectOption("Labels");
    await field("labels.csv", "Time column").selectOption("seen");
    await name("up churn");
    await tab.press("Upload");
    await tab.sees("2 with an edge by then");
  });

  test("downloads from the catalogue, and says why a download or an import failed", async () => {
    const { tab, client } = visit;
    for (const [entry, outcome] of Object.entries({ cora: "60 nodes", citeseer: "could not be downloaded" })) {
      await tab.go("datasets");
      await tab.page.getByText("Published datasets").click();
      await tab.control(`Add ${entry}`).click();
      await tab.page.getByRole("heading", { name: `${entry}@` }).waitFor();
      await tab.sees(outcome);
    }
    const body = form({ name: "up broken", nodes: ["id", "a"], edges: ["src,dst", "a,ghost"] });
    await tab.go(`datasets/${(await client.ok("POST", "/v1/datasets?wait=0", { body })).id}`);
    await tab.sees('"ghost" is not in');
    await tab.look("dataset-failed");
  });
});
