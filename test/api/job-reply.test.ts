import { expect, test } from "vitest";
import { targetOf } from "../../src/api/job-reply.js";
import type { TaskRequest } from "../../src/spec/requests/task.js";

test.each<[TaskRequest, string | null]>([
  [{ target: ["a", "b", "c", "d", "e"] }, "a, b, c and 2 more"],
  [{ relation: ["user", "buys", "item"] }, "links user → buys → item"],
  [{ relation: ["card", "pays", "shop"], target: "fraud" }, "fraud"],
  [{ forecast: { of: "count", table: "orders", window: "30d", above: 0 } }, "count of orders in 30d above 0"],
  [{ forecast: { of: "sum", table: "orders", column: "price", window: "4w" } }, "sum of orders.price in 4w"],
  [{ nodeType: "user" }, null],
])("the target of %j reads %j", (task, words) => expect(targetOf(task)).toBe(words));
