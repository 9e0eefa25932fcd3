import { expect, test } from "vitest";
import { onEachDatabase } from "./visit.js";

onEachDatabase("the dashboard's frame", (visit) => {
  test("may load nothing from elsewhere", async () => {
    const { tab } = visit;
    const reply = await tab.page.goto(tab.url);
    expect(reply?.headers()["content-security-policy"]).toContain("default-src 'none'");
    await tab.sees("demo-shop");
    expect(await visit.client.ok("POST", "/v1/datasets", { json: { source: "cora" } })).toMatchObject({
      counts: { nodes: 60 },
    });
  });
});
