// Which fault comes next, and the tally of those that have landed.
import { keyOf, uniform } from "../../dist/engine/random.js";
import { PHASES } from "./phases.mjs";

/** Scenarios that miss their phase are made up for by others, up to this many for each that is wanted. */
const MOST_TRIES = 3;

const canHappen = (fault, { without = [], only = [fault] }) => only.includes(fault) && !without.includes(fault);

export class Plan {
  #outcomes = [];
  /** Those that have been handed out, less those that missed. */
  #taken = [];
  #tries = 0;

  constructor(seed, wanted, { databases, faults, phases }) {
    Object.assign(this, { seed, wanted, databases, faults, phases });
    this.pairs = faults.flatMap((fault) =>
      phases.filter((phase) => canHappen(fault, PHASES[phase])).map((phase) => ({ fault, phase })),
    );
    this.isEmpty = this.pairs.length === 0;
  }

  left(database) {
    if (this.#tries >= MOST_TRIES * this.wanted) return 0;
    const share = Math.ceil((this.wanted - this.databases.indexOf(database)) / this.databases.length);
    return share - this.#taken.filter((one) => one.database === database).length;
  }

  /** The least tried, so that a short run has every fault and phase, and a long one every pair on each database. */
  next(database) {
    if (this.left(database) <= 0) return undefined;
    const number = ++this.#tries;
    const times = (scenarios, fields) =>
      scenarios.filter((one) => Object.entries(fields).every(([name, value]) => one[name] === value)).length;
    const missed = this.#outcomes.filter(({ landed, failed }) => !landed && !failed);
    const cost = ({ fault, phase }, i) =>
      1e6 *
        (times(this.#taken, { database, fault, phase }) + Math.floor(times(missed, { database, fault, phase }) / 2)) +
      1e3 * times(this.#taken, { database, fault }) +
      times(this.#taken, { phase }) +
      uniform(keyOf(this.seed, database), i);
    const costs = this.pairs.map(cost);
    const scenario = { ...this.pairs[costs.indexOf(Math.min(...costs))], database, number };
    this.#taken.push(scenario);
    return scenario;
  }

  record(scenario, outcome) {
    this.#outcomes.push({ ...scenario, ...outcome });
    if (!outcome.landed && !outcome.failed) this.#taken.splice(this.#taken.indexOf(scenario), 1);
  }

  get #landed() {
    return this.#outcomes.filter(({ landed }) => landed);
  }

  get isComplete() {
    return this.#landed.length >= this.wanted;
  }

  summary() {
    const { databases, faults, phases } = this;
    const cell = (fault, phase) => {
      if (!canHappen(fault, PHASES[phase])) return "-";
      const here = this.#outcomes.filter((one) => one.fault === fault && one.phase === phase);
      const counts = databases.map((name) => here.filter(({ database, landed }) => landed && database === name).length);
      return counts.join("+") + (here.some(({ failed }) => failed) ? " FAILED" : "");
    };
    const rows = [["", ...faults], ...phases.map((phase) => [phase, ...faults.map((fault) => cell(fault, phase))])];
    const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
    const recoveries = databases.flatMap((name) => {
      const seconds = this.#landed.flatMap((one) => (one.database === name && one.recoverySeconds) || []);
      const slowest = Math.max(...seconds).toFixed(1);
      return seconds.length > 0 ? `On ${name}, ${seconds.length} jobs ran again, the slowest after ${slowest} s.` : [];
    });
    const failed = this.#outcomes.filter((one) => one.failed).length;
    const missed = this.#outcomes.length - this.#landed.length - failed;
    return [
      `Faults that landed and lost nothing (${databases.join("+")}):`,
      ...rows.map((row) => row.map((value, column) => value.padEnd(widths[column])).join("  ")),
      `${this.#landed.length} of ${this.wanted} lost nothing, ${failed} failed, and ${missed} more missed their phase.`,
      ...recoveries,
    ].join("\n");
  }
}
