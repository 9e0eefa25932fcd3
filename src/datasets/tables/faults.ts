import { Problem, type ProblemItem } from "../../spec/problem.js";
import type { FileReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { abridged, clipped, counted, located } from "../refusals.js";
import type { Fault } from "./row.js";
import type { Table } from "./table.js";

const MAX_REPORTED = 100;

/** Accounts for every row of a file: kept, skipped, or gathered into one refusal. */
export class RowLedger {
  private kept = 0;
  private skipped = 0;
  private firstSkipped?: Fault;
  private readonly errors: ProblemItem[] = [];
  private refused = 0;
  private code = "";

  constructor(
    private readonly context: ImportContext,
    private readonly file: string,
  ) {}

  keep(): void {
    this.kept++;
  }

  /** The fault is only described if it will be shown, as a file may have millions. */
  skip(describe: () => Fault): void {
    this.firstSkipped ??= describe();
    this.skipped++;
  }

  /** A row that cannot be read. `earlier` is a row that it conflicts with. */
  invalid(fault: Fault, earlier?: Fault): void {
    if (this.context.options.invalidRows === "skip") this.skip(() => fault);
    else {
      const detail = `${fault.detail} Or set invalidRows to "skip" to leave such rows out.`;
      this.refuse("invalid-rows", { ...fault, detail }, earlier);
    }
  }

  refuse(code: string, fault: Fault, earlier?: Fault): void {
    this.code ||= code;
    for (const item of earlier ? [fault, earlier] : [fault]) {
      this.errors.push({
        file: this.file,
        ...abridged(item),
        ...(item.value !== undefined && { value: clipped(item.value) }),
      });
    }
    if (++this.refused === MAX_REPORTED) throw this.problem();
  }

  /** Throws if any row was refused. */
  close(table?: Table): FileReport {
    const { file, kept, skipped, firstSkipped } = this;
    if (this.refused > 0) throw this.problem();
    if (firstSkipped) {
      const first = located({ file, ...firstSkipped });
      this.context.warnings.push(`Skipped ${counted(skipped, "row")} of ${file}, starting with ${first}`);
    }
    return { file, read: kept + skipped, kept, skipped, ...table?.reading(this.context.warnings) };
  }

  private problem(): Problem {
    const { refused, errors } = this;
    const count = `${refused === MAX_REPORTED ? "At least " : ""}${refused}`;
    const others = refused > 1 ? ` ${count} rows are refused; see errors.` : "";
    return new Problem(422, this.code, located(errors[0]) + others, errors);
  }
}
