// Companies hold accounts, which are labelled every 30 days with whether they cancel in the next 30. An account's own
// sessions tell a little. Most of the risk is its company's, and shows in the invoices and in colleagues' tickets.
import { DAYS, timestamp } from "./calendar.mjs";

const INDUSTRIES = ["building", "finance", "health", "media", "retail"];
const PLANS = [
  ["basic", 10],
  ["plus", 25],
  ["premium", 60],
];
const MONTH = 30;
const MONTHS = Math.floor(DAYS / MONTH);

/** A standard normal that drifts from month to month. */
const drifted = (draws, value) => 0.9 * value + Math.sqrt(1 - 0.9 ** 2) * draws.normal();

function openAccount(table, draws, company, day) {
  const id = `a${table.rows + 1}`;
  const plan = draws.skewed(PLANS.length);
  table.add(id, company, plan + 1, timestamp(day), draws.chance(0.2) ? "admin" : "member");
  return { id, fee: PLANS[plan][1], keenness: draws.normal() };
}

/** Returns whether the account outlasts the month. */
function addMonth({ sessions, tickets, labels }, draws, account, start, { hardship, outages }) {
  const risk = -3.6 - 0.6 * account.keenness + 0.9 * hardship + 0.9 * outages;
  const cancels = draws.chance(1 / (1 + Math.exp(-risk)));
  labels.add(account.id, timestamp(start), Number(cancels));
  const lasts = cancels ? MONTH * draws.uniform() : MONTH;
  const sometime = () => timestamp(start + lasts * draws.uniform());
  for (let left = draws.poisson(((2.5 * lasts) / MONTH) * 1.6 ** account.keenness); left > 0; left--)
    sessions.add(account.id, sometime(), Math.ceil(draws.logNormal(15, 0.8)));
  for (let left = draws.poisson(((0.15 * lasts) / MONTH) * 3 ** outages); left > 0; left--) {
    const severity = outages + draws.normal() > 1.5 ? "urgent" : "normal";
    tickets.add(`t${tickets.rows + 1}`, account.id, sometime(), severity);
  }
  account.keenness = drifted(draws, account.keenness);
  return !cancels;
}

function addCompany(tables, draws) {
  const { companies, accounts, invoices } = tables;
  const id = `k${companies.rows + 1}`;
  const size = Math.ceil(draws.logNormal(6, 0.6));
  companies.add(id, draws.oneOf(INDUSTRIES), Math.ceil(draws.logNormal(10 * size, 0.5)));
  const state = { hardship: draws.normal(), outages: draws.normal() };
  const first = Math.max(1, draws.below(MONTHS) - MONTHS / 3);
  let open = [];
  for (let month = first; month < MONTHS; month++) {
    const start = month * MONTH;
    for (let left = month === first ? size : draws.poisson(size / 20); left > 0; left--)
      open.push(openAccount(accounts, draws, id, start - 1 - draws.below(MONTH - 1)));
    if (open.length > 0) {
      const amount = open.reduce((sum, { fee }) => sum + fee, 0);
      const daysLate = Math.max(0, Math.round(8 * state.hardship + 5 * draws.normal()));
      invoices.add(`i${invoices.rows + 1}`, id, timestamp(start - draws.uniform()), amount, daysLate);
    }
    open = open.filter((account) => addMonth(tables, draws, account, start, state));
    state.hardship = drifted(draws, state.hardship);
    state.outages = drifted(draws, state.outages);
  }
}

export const subscriptions = {
  headers: {
    companies: "company_id,industry,employees",
    plans: "plan_id,tier,fee",
    accounts: "account_id,company_id,plan_id,opened_at,role",
    invoices: "invoice_id,company_id,paid_at,amount,days_late",
    sessions: "account_id,started_at,minutes",
    tickets: "ticket_id,account_id,opened_at,severity",
    labels: "account_id,date,cancels",
  },
  labelled: "accounts",
  tasks: {
    cancellation: { nodeType: "accounts", target: "cancels" },
    usage: {
      nodeType: "accounts",
      forecast: { of: "sum", table: "sessions", column: "minutes", window: "30d", active: "60d" },
    },
    escalation: {
      nodeType: "companies",
      forecast: { of: "count", table: "tickets", where: { severity: "urgent" }, window: "30d", above: 0 },
    },
  },
  fill(tables, { draws, isFull }) {
    for (const [i, [tier, fee]] of PLANS.entries()) tables.plans.add(i + 1, tier, fee);
    while (!isFull()) addCompany(tables, draws);
  },
};
