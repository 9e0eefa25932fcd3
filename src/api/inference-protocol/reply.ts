// From predictions, which come item by item, to a reply, which goes tensor by tensor and gives each one's size first.
import type { InferReply } from "../../spec/inference-protocol.js";
import type { Prediction } from "../../spec/prediction.js";
import { Problem, type ProblemItem } from "../../spec/problem.js";
import { encodeFloats, encodeStrings } from "./binary.js";
import type { ChosenOutput } from "./outputs.js";
import type { Spool } from "./spool.js";

type Cell = string | number;
type Rows = (Cell | undefined)[][];

/** One output's rows, gathered a piece at a time. */
export class Tensor {
  readonly #pieces: (() => Promise<Rows>)[] = [];
  #rows = 0;
  #longestRow = 0;
  #textBytes = 0;

  constructor(readonly output: ChosenOutput) {}

  async add(rows: Rows, spool: Spool): Promise<void> {
    const { datatype, binary } = this.output;
    let cells = 0;
    for (const row of rows) {
      cells += row.length;
      this.#longestRow = Math.max(this.#longestRow, row.length);
      if (binary && datatype === "BYTES") for (const cell of row) this.#textBytes += Buffer.byteLength(`${cell ?? ""}`);
    }
    this.#rows += rows.length;
    if (rows.length > 0) this.#pieces.push(await spool.keep(rows, 8 * (rows.length + cells)));
  }

  get #width(): number {
    const { shape } = this.output;
    return shape[1] === -1 ? this.#longestRow : (shape[1] ?? 1);
  }

  /** In row-major order, with short rows filled up. */
  async *#cells(): AsyncGenerator<Cell[], void> {
    const width = this.#width;
    const blank = this.output.datatype === "BYTES" ? "" : Number.NaN;
    for (const read of width > 0 ? this.#pieces : []) {
      const cells: Cell[] = [];
      for (const row of await read()) for (let j = 0; j < width; j++) cells.push(row[j] ?? blank);
      yield cells;
    }
  }

  async *json(): AsyncGenerator<string, void> {
    const { name, datatype, binary } = this.output;
    const shape = [this.#rows, this.#width].slice(0, this.output.shape.length);
    if (binary) {
      // A text's four bytes are its length.
      const size = this.#rows * this.#width * (datatype === "FP64" ? 8 : 4) + this.#textBytes;
      yield JSON.stringify({ name, datatype, shape, parameters: { binary_data_size: size } });
      return;
    }
    yield `${JSON.stringify({ name, datatype, shape }).slice(0, -1)},"data":[`;
    let separator = "";
    for await (const cells of this.#cells()) {
      yield separator + JSON.stringify(cells).slice(1, -1);
      separator = ",";
    }
    yield "]}";
  }

  async *bytes(): AsyncGenerator<Buffer, void> {
    const { datatype } = this.output;
    for await (const cells of this.#cells())
      yield datatype === "BYTES" ? encodeStrings(cells as string[]) : encodeFloats(cells as number[], datatype);
  }
}

const LISTED_FAILURES = 20;

/** `lists` are the predictions, as JSON lists. */
export async function gatherTensors(
  classes: string[],
  chosen: ChosenOutput[],
  lists: AsyncIterable<string> | Iterable<string>,
  spool: Spool,
): Promise<Tensor[]> {
  const tensors = chosen.map((output) => new Tensor(output));
  const classRows = (): Rows => classes.map((name) => [name]);
  for (const tensor of tensors) if (!tensor.output.row) await tensor.add(classRows(), spool);
  const listed: ProblemItem[] = [];
  let code: string | undefined;
  let failures = 0;
  let items = 0;
  for await (const list of lists) {
    const predictions: Prediction[] = JSON.parse(list);
    for (const [i, { id, error }] of predictions.entries()) {
      if (!error || ++failures > LISTED_FAILURES) continue;
      code ??= error.code;
      const item = `Item ${items + i}${id === undefined ? "" : ` (${JSON.stringify(id.slice(0, 100))})`}`;
      listed.push({ pointer: "/inputs/0", detail: `${item}: ${error.detail}` });
    }
    items += predictions.length;
    for (const tensor of tensors) {
      const { row } = tensor.output;
      const rows = row ? predictions.map((one) => row(one) ?? []) : [];
      await tensor.add(rows, spool);
    }
  }
  // A blank row would pass for an answer, so it is sent only to a client that reads `error`.
  if (!code || chosen.some(({ name }) => name === "error")) return tensors;
  const count = `${failures} of ${items} items cannot be scored.`;
  const detail = `${count} ${listed[0].detail} To have the rest answered, ask for the output "error" too.`;
  throw new Problem(422, code, detail, listed);
}

/** The reply's JSON, which the bytes of the binary tensors follow. */
export async function* replyJson(about: Omit<InferReply, "outputs">, tensors: Tensor[]): AsyncGenerator<string, void> {
  yield `${JSON.stringify(about).slice(0, -1)},"outputs":[`;
  for (const [i, tensor] of tensors.entries()) {
    if (i > 0) yield ",";
    yield* tensor.json();
  }
  yield "]}";
}
