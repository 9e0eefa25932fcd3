// What all the pages share: addresses, errors, lists, keys, and the API's own page.
import { expect, test } from "vitest";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import { Client, communities, form } from "../api/client.js";
import { onEachDatabase, refused } from "./visit.js";

const KEY = "an/operator+key=of-some-length-0123456789";
const { nodes, edges } = communities(60);
const upload = (client: Client, name: string): Promise<Dataset> =>
  client.ok("POST", "/v1/datasets", { body: form({ name, nodes, edges }) });

onEachDatabase("the dashboard's frame", (visit) => {
  const alertText = (): Promise<string> => visit.tab.page.getByRole("alert").innerText();

  test("may load nothing from elsewhere", async () => {
    const reply = await visit.tab.page.goto(visit.tab.url);
    expect(reply?.headers()["content-security-policy"]).toContain("default-src 'none'");
  });

  test("says that something is not there, and links back", async () => {
    const { tab } = visit;
    const nouns = { "datasets/gone%3F@1": "dataset", "models/gone": "model", "jobs/job_a": "job", "jobs/a,b": "job" };
    for (const [route, noun] of Object.entries(nouns)) {
      await tab.go(route);
      await tab.sees(`This ${noun} is not here`);
      expect(await alertText()).toMatch(/^There is no \w+ "(gone\?@1|gone|job_a|a|b)"\. It may have been deleted\.$/);
      if (noun === "model") await tab.look("deleted");
      await tab.press(`Go to the ${noun}s`);
      await tab.page.getByRole("heading", { name: new RegExp(`^${noun}s$`, "i"), level: 1 }).waitFor();
    }
    for (const fault of tab.faults.splice(0)) expect(fault).toEqual(refused(404));
    for (const route of ["nowhere", "constructor", "jobs/%zz", "jobs/..", "jobs/,", "models/a/b"]) {
      await tab.go(route);
      await tab.page.reload();
      await tab.sees("There is no such page");
    }
  });

  test("keeps the rest of the page when one part throws", async () => {
    const { tab } = visit;
    await tab.page.route("**/v1/catalog", (route) => route.fulfill({ json: { items: null } }), { times: 1 });
    await tab.go("datasets");
    await tab.sees("This part of the page could not be shown");
    expect(await tab.page.getByRole("heading", { level: 1 }).innerText()).toBe("Datasets");
    await tab.press("Try again");
    await tab.control("Add demo-shop").waitFor();

    await tab.page.route(/v1\/models(\?|$)/, (route) => route.fulfill({ json: { items: null } }), { times: 1 });
    await tab.go("models");
    await tab.sees("This part of the page could not be shown");
    await tab.control("Datasets").click();
    await tab.control("Add demo-shop").waitFor();
    expect(tab.faults.splice(0)).toEqual([expect.stringContaining("TypeError"), expect.stringContaining("TypeError")]);
  });

  test("names a refused field as the form does", async () => {
    const { tab } = visit;
    await tab.go(`datasets/${(await upload(visit.client, "shell-fields")).id}`);
    const training = tab.page.locator("form", { has: tab.page.getByLabel("Most epochs") });
    await training.getByText("More options", { exact: true }).click();
    const refusals = [
      [{ stop: { epochs: "x" } }, 'The field "Most epochs" must be an integer'],
      [{ modle: {} }, 'There is no field "modle" under "More options".'],
    ] as const;
    for (const [fields, words] of refusals) {
      await training.getByLabel("Other fields").fill(JSON.stringify(fields));
      await tab.control("Start training").click();
      await training.getByRole("alert").getByText(words).last().waitFor();
    }
    for (const fault of tab.faults.splice(0)) expect(fault).toEqual(refused(400));
  });

  test("folds a long error", async () => {
    const { tab, client } = visit;
    const ghosts = Array.from({ length: 8 }, (_, place) => `n1,ghost${place}`);
    const body = form({ name: "shell-ghosts", nodes, edges: [...edges, ...ghosts] });
    const { id } = await client.ok<Dataset>("POST", "/v1/datasets?wait=0", { body });
    await tab.go(`datasets/${id}`);
    expect(await alertText()).toContain("ghost0");
    expect(await alertText()).not.toContain("ghost7");
    await tab.look("error-folded");
    await tab.press("Show all 8");
    await tab.sees("ghost7");
  });

  test("shows a table's every column on a phone, without scrolling", async () => {
    const { page } = visit.tab;
    await visit.tab.go("datasets");
    const table = page.getByRole("table", { name: "Datasets" });
    await table.waitFor();
    await visit.tab.look("datasets");
    await page.setViewportSize({ width: 360, height: 740 });
    const cells = await table
      .locator("td:not(:empty)")
      .evaluateAll((all) => all.map((cell) => cell.getBoundingClientRect().right));
    expect(Math.min(...cells)).toBeGreaterThan(0);
    expect(Math.max(...cells)).toBeLessThan(360);
  });

  test("has the API's page under our name, with named examples and a link back", async () => {
    const { tab } = visit;
    await tab.page.setViewportSize({ width: 1200, height: 760 });
    await tab.control("API").click();
    const operation = tab.page.locator("#operations-jobs-createJob");
    await operation.getByRole("button").first().click();
    const examples = operation.locator(".examples-select option");
    await expect.poll(() => examples.allTextContents()).toContain("Train with the defaults");
    expect(await operation.locator("td.response-col_status").allInnerTexts()).toEqual(
      expect.arrayContaining(["401", "409"]),
    );
    expect(await tab.page.title()).toBe("nodewise API");
    expect(await tab.page.locator(".topbar, img").count()).toBe(0);
    await tab.control("Back to the dashboard").click();
    await tab.control("Add demo-shop").waitFor();
  });
});

onEachDatabase(
  "the dashboard of a new server with keys",
  (visit) => {
    const operator = (): Client => new Client(visit.client.url, { authorization: `Bearer ${KEY}` });
    async function signIn(key: string): Promise<void> {
      await visit.tab.page.getByLabel("Key", { exact: true }).fill(key);
      await visit.tab.press("Continue");
    }

    test("asks for a key in plain words, and says what to do on each empty page", async () => {
      const { tab } = visit;
      await tab.page.clock.install();
      await tab.go("datasets");
      await signIn("wrong");
      expect(await tab.page.getByRole("alert").innerText()).toBe("The key is not valid, or has been revoked.");
      await tab.look("key");
      await signIn("ключ");
      await tab.sees("keys hold no spaces");
      await signIn(KEY);
      await tab.sees("Add a dataset");
      for (const fault of tab.faults.splice(0)) expect(fault).toEqual(refused(401));
      for (const [route, text] of Object.entries({ jobs: "No jobs yet", models: "No models yet" })) {
        await tab.go(route);
        await tab.sees(text);
        await tab.look(`empty-${route}`);
      }
    });

    test("keeps a list live, but not while the tab is hidden", async () => {
      const { tab } = visit;
      const setHidden = (value: boolean): Promise<unknown> =>
        tab.page.evaluate((hidden) => {
          Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
          return document.dispatchEvent(new Event("visibilitychange"));
        }, value);
      await tab.go("datasets");
      await tab.sees("Add a dataset");
      await setHidden(true);
      await upload(operator(), "late");
      await tab.page.clock.fastForward(60_000);
      await upload(operator(), "later");
      expect(await tab.page.getByText("late@1").count()).toBe(0);
      await setHidden(false);
      await tab.sees("later@1");
    });

    test("follows a job with the key, and never shows it", async () => {
      const { tab } = visit;
      await tab.page.reload();
      await tab.sees("later@1");
      expect(await tab.page.content()).not.toContain(KEY);
      expect(await tab.page.evaluate(() => localStorage.length)).toBe(0);
      expect((await visit.runCommand({ NODEWISE_KEY: KEY })).items).toHaveLength(2);
      const job = await operator().run({ dataset: "late", stop: { epochs: 2 }, baselines: false });
      await tab.go(`jobs/${job.id}`);
      // The curves come over a WebSocket, which carries the key in its own way.
      await tab.page.getByRole("img", { name: /^Loss against/ }).waitFor();
      await tab.press("Forget key");
      await tab.sees("This server needs a key");
      expect(await tab.page.evaluate(() => sessionStorage.length)).toBe(0);
    });

    test("tells a key what its role may not do", async () => {
      const { tab } = visit;
      const { key } = await operator().ok<{ key: string }>("POST", "/v1/keys", { json: { role: "read" } });
      await signIn(key);
      await tab.control("Delete").click();
      await tab.control("Delete this job for good").click();
      expect(await tab.page.getByRole("alert").innerText()).toBe(
        `Your key has the role "read", which may not do this. Ask your project's admin for a key with the role "write".`,
      );
      await tab.look("role-refused");
      expect(tab.faults.splice(0)).toEqual([refused(403)]);
    });
  },
  { NODEWISE_ADMIN_KEY: KEY },
);
