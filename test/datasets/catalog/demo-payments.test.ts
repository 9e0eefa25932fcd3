import { expect, test } from "vitest";
import { readNumbers } from "../../../src/engine/graph/columns/cells.js";
import { readTimes } from "../../../src/engine/graph/columns/times.js";
import { edgesOf, importSource } from "../uploads.js";

test("fraud shows in a payment's past, and hardly in its own amount", async () => {
  const [data, again] = await Promise.all([1, 2].map(() => importSource({ catalog: "demo-payments" })));
  expect(edgesOf(again).join()).toBe(edgesOf(data).join());
  expect(data.warnings).toEqual([]);
  expect(data.nodes.time).toBeUndefined();
  expect(data.report.relations).toMatchObject([{ count: 20_000, time: "time", label: "is_fraud", ordered: false }]);

  const times = readTimes(data.relation, "time") ?? [];
  const amounts = readNumbers(data.relation, "amount");
  const frauds = readNumbers(data.relation, "is_fraud");
  const payments = edgesOf(data)
    .map((ends, edge) => ({
      ends: ends.split(">"),
      time: times[edge],
      amount: amounts[edge],
      isFraud: frauds[edge] === 1,
    }))
    .sort((a, b) => a.time - b.time);
  const histories = new Map<string, typeof payments>();
  const mules = new Set<string>();
  const signs = payments.map((payment) => {
    const { ends, time, amount, isFraud } = payment;
    const past = histories.get(ends[0]) ?? [];
    const sign = {
      isFraud,
      amount,
      multiple: amount / (past.at(0)?.amount ?? amount),
      burst: Number(past.some((earlier) => time - earlier.time < 3600)),
      newPayee: Number(past.every((earlier) => earlier.ends[1] !== ends[1])),
      mule: Number(mules.has(ends[1])),
    };
    histories.set(ends[0], [...past, payment]);
    if (isFraud) mules.add(ends[1]);
    return sign;
  });
  const fraudulent = signs.filter(({ isFraud }) => isFraud);
  const honest = signs.filter(({ isFraud }, i) => !isFraud && i % 20 === 0);
  function auc(name: Exclude<keyof (typeof signs)[number], "isFraud">): number {
    let wins = 0;
    for (const a of fraudulent) for (const b of honest) wins += (1 + Math.sign(a[name] - b[name])) / 2;
    return wins / fraudulent.length / honest.length;
  }
  expect(fraudulent).toHaveLength(600);
  expect(Math.abs(auc("amount") - 0.5)).toBeLessThan(0.12);
  for (const name of ["multiple", "burst", "newPayee", "mule"] as const) expect(auc(name), name).toBeGreaterThan(0.7);
});
