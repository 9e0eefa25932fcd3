// Which fault comes next, and the tally of those that have landed.
import { keyOf, uniform } from "../../dist/engine/random.js";
import { PHASES } from "./phases/table.mjs";

/** Faults that miss their phase are made up for by others, up to this many for each that is wanted. */
const MOST_TRIES = 3;
/** The work may be over by the time that these are, so they end a series. */
const LAST = ["fill db disk", "freeze"];

const canHappen = (fault, { faults }) => faults.includes(fault);

export class Plan {
  #outcomes = [];
  /** The faults that have been handed out, less those that missed or were not tried. */
  #taken = [];
  #scenarios = 0;

  constructor(seed, wanted, { databases, faults, phases }) {
    Object.assign(this, { seed, wanted, databases, faults, phases });
    this.pairs = faults.flatMap((fault) =>
      phases.filter((phase) => canHappen(fault, PHASES[phase])).map((phase) => ({ fault, phase })),
    );
    this.isEmpty = this.pairs.length === 0;
  }

  left(database) {
    if (this.#outcomes.length >= MOST_TRIES * this.wanted) return 0;
    const share = Math.ceil((this.wanted - this.databases.indexOf(database)) / this.databases.length);
    return share - this.#taken.filter((one) => one.database === database).length;
  }

  /** The least tried of `pairs`, so that a short run has every fault and phase, and a long one every pair. */
  #take(database, pairs) {
    const taken = Object.create(null);
    const count = (key, weight = 1) => (taken[key] = (taken[key] ?? 0) + weight);
    for (const one of this.#taken) {
      for (const key of [one.fault, one.phase, [one.database, one.fault], [one.database, one.fault, one.phase]])
        count(key);
    }
    for (const one of this.#outcomes) if (!one.landed && !one.failed) count([one.database, one.fault, one.phase], 0.5);
    const cost = ({ fault, phase }) =>
      1e9 * Math.floor(taken[[database, fault, phase]] ?? 0) +
      1e8 * (Number(fault in taken) + Number(phase in taken)) +
      // A fault that few phases can take goes before those are used up.
      1e6 * (fault in taken ? this.phases.length : this.pairs.filter((pair) => pair.fault === fault).length) +
      1e3 * (taken[[database, fault]] ?? 0) +
      (taken[phase] ?? 0) +
      uniform(keyOf(this.seed, `${database} ${fault} ${phase}`), 0);
    const costs = pairs.map(cost);
    this.#taken.push({ ...pairs[costs.indexOf(Math.min(...costs))], database });
    return this.#taken.at(-1);
  }

  /** A phase, and the different faults that one run of it is to take in turn. */
  next(database) {
    if (this.left(database) <= 0) return undefined;
    const series = [this.#take(database, this.pairs)];
    const [{ phase }] = series;
    const untried = new Set(this.pairs.map((pair) => pair.phase));
    for (const one of this.#taken) untried.delete(one.phase);
    // A series leaves enough faults for the phases that have had none.
    const spare = () => Math.min(this.left(database), this.wanted - this.#taken.length - untried.size);
    while (series.length < (PHASES[phase].series ?? 1) && spare() > 0) {
      const others = this.pairs.filter(
        (pair) => pair.phase === phase && !series.some(({ fault }) => fault === pair.fault),
      );
      if (others.length === 0) break;
      series.push(this.#take(database, others));
    }
    series.sort((a, b) => LAST.indexOf(a.fault) - LAST.indexOf(b.fault));
    return { phase, faults: series.map(({ fault }) => fault), series, number: ++this.#scenarios };
  }

  /** `outcomes` are those of the first faults of its series. The rest were not tried. */
  record({ series }, outcomes) {
    for (const [i, one] of series.entries()) {
      if (outcomes[i]) this.#outcomes.push({ ...one, ...outcomes[i] });
      if (!outcomes[i]?.landed && !outcomes[i]?.failed) this.#taken.splice(this.#taken.indexOf(one), 1);
    }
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
