// Accounts mostly pay a few regular payees, in amounts near their usual one. Fraud is a takeover: a burst of payments
// far above the victim's usual, mostly to a mule that takes such money for a few weeks. Victims tend to be small payers,
// and honest accounts have bursts, new payees and large payments too, so only a payment's past tells them apart.
import { below, keyOf, normal, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importTables } from "../formats/tables.js";
import { type Cells, range, writeTable } from "./generated.js";

const SEED = 1;
const ACCOUNTS = 1500;
const PAYMENTS = 20_000;
const FRAUDS = 600;
const DAY = 86_400;
const START = Date.UTC(2024, 0, 1) / 1000;
const SECONDS = 180 * DAY;
const REGULAR_PAYEES = 3;
const MULES = { count: 48, atOnce: 6 };
const CHANNELS = ["card", "card", "app", "app", "transfer"];
const REGIONS = ["north", "east", "south", "west"];
const LONGEST_GAP_IN_BURST = 900;

interface Payment {
  src: number;
  dst: number;
  time: number;
  amount: number;
  channel: string;
  isFraud: boolean;
}

const isBusiness = (account: number): boolean => uniform(keyOf(SEED, "kind"), account) < 0.15;
const usualAmount = (account: number): number =>
  (isBusiness(account) ? 150 : 50) * Math.exp(normal(keyOf(SEED, "usual"), account));
const isoTime = (seconds: number): string => new Date(1000 * seconds).toISOString().replace(".000", "");

function accountRow(account: number): Cells {
  const key = keyOf(SEED, "account", account);
  const opened = isoTime(START - DAY * (1 + below(key, 0, 2000))).split("T")[0];
  const kind = isBusiness(account) ? "business" : "personal";
  return [`account-${account}`, opened, kind, REGIONS[below(key, 1, REGIONS.length)], 300 + below(key, 2, 551)];
}

/** Payments minutes apart. `draw` gives each one's payee, and its amount as a multiple of the payer's usual. */
function burst(
  key: number,
  { src, time, isFraud }: Pick<Payment, "src" | "time" | "isFraud">,
  count: number,
  draw: (key: number) => { dst: number; multiple: number },
): Payment[] {
  let at = time;
  return range(count).map((i) => {
    const paymentKey = keyOf(key, "payment", i);
    const { dst, multiple } = draw(keyOf(paymentKey, "draw"));
    at += 30 + below(paymentKey, 0, LONGEST_GAP_IN_BURST);
    const amount = usualAmount(src) * multiple * Math.exp(0.35 * normal(keyOf(paymentKey, "amount"), 0));
    return { src, dst, time: at, amount, channel: CHANNELS[below(paymentKey, 1, CHANNELS.length)], isFraud };
  });
}

function honestVisit(visit: number): Payment[] {
  const key = keyOf(SEED, "visit", visit);
  const src = below(key, 0, ACCOUNTS);
  const count = uniform(key, 1) < 0.06 ? 2 + below(key, 2, 3) : 1;
  return burst(key, { src, time: START + below(key, 3, SECONDS), isFraud: false }, count, (draw) => {
    const regular = below(keyOf(SEED, "payees", src), below(draw, 0, REGULAR_PAYEES), ACCOUNTS);
    return {
      dst: uniform(draw, 1) < 0.88 ? regular : below(draw, 2, ACCOUNTS),
      multiple: uniform(draw, 3) < 0.04 ? 2 + 4 * uniform(draw, 4) : 1,
    };
  });
}

function takeover(episode: number): Payment[] {
  const key = keyOf(SEED, "takeover", episode);
  const [src] = range(4)
    .map((i) => below(keyOf(key, "victim"), i, ACCOUNTS))
    .sort((a, b) => usualAmount(a) - usualAmount(b));
  const elapsed = below(key, 0, SECONDS);
  const firstMule = Math.floor((elapsed / SECONDS) * (MULES.count - MULES.atOnce));
  return burst(key, { src, time: START + elapsed, isFraud: true }, 1 + below(key, 1, 5), (draw) => {
    const mule = below(keyOf(SEED, "mules"), firstMule + below(draw, 0, MULES.atOnce), ACCOUNTS);
    return { dst: uniform(draw, 1) < 0.8 ? mule : below(draw, 2, ACCOUNTS), multiple: 2 + 4 * uniform(draw, 3) };
  });
}

function gathered(count: number, episode: (index: number) => Payment[]): Payment[] {
  const payments: Payment[] = [];
  for (let index = 0; payments.length < count; index++) {
    payments.push(...episode(index).filter(({ src, dst, time }) => src !== dst && time < START + SECONDS));
  }
  return payments.slice(0, count);
}

function paymentRow({ src, dst, time, amount, channel, isFraud }: Payment): Cells {
  return [`account-${src}`, `account-${dst}`, isoTime(time), amount.toFixed(2), channel, Number(isFraud)];
}

export function importDemoPayments(context: ImportContext): Promise<ImportedGraph> {
  const accounts = [["id", "opened", "kind", "region", "credit_score"], ...range(ACCOUNTS).map(accountRow)];
  const payments = [...gathered(PAYMENTS - FRAUDS, honestVisit), ...gathered(FRAUDS, takeover)];
  const rows = payments.sort((a, b) => a.time - b.time).map(paymentRow);
  return importTables(context, [
    writeTable(context, "nodes", "accounts.csv", accounts),
    writeTable(context, "edges", "payments.csv", [["src", "dst", "time", "amount", "channel", "is_fraud"], ...rows]),
  ]);
}
