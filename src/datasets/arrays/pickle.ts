// Reads Python 2's binary pickles as inert data. Nothing is called: a call becomes an Instance that records it.
import fs from "node:fs";
import type { InputFile } from "../context.js";
import { counted, overLimit, quoted, refusal } from "../refusals.js";

const GLOBALS = [
  "numpy.core.multiarray._reconstruct",
  "numpy.ndarray",
  "numpy.dtype",
  "scipy.sparse.csr.csr_matrix",
  "collections.defaultdict",
  "__builtin__.list",
];
const MAX_BYTES = 1 << 28;
/** One byte can make an object of hundreds. A graph takes about one for each edge and four for each node. */
const MAX_OPCODES = 4_000_000;

/** A global, what calling it would make, or a dict. String keys are text; other strings are Buffers. */
export class Instance {
  readonly items = new Map<unknown, unknown>();
  state: unknown;

  constructor(
    readonly type: string,
    readonly args: unknown[] = [],
  ) {}
}

class Unpickler {
  private at = 0;
  private readonly stack: unknown[] = [];
  private readonly marks: number[] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly file: string,
    private readonly bytes: Buffer,
  ) {}

  read(): unknown {
    for (let done = 0; done < MAX_OPCODES; done++) {
      const code = String.fromCharCode(this.unsigned(1));
      if (code === ".") return this.pop(1)[0];
      this.step(code);
    }
    const detail = `A pickle may have at most ${counted(MAX_OPCODES, "opcode")}. Save the data as npz or as tables.`;
    throw overLimit({ file: this.file, detail });
  }

  private step(code: string): unknown {
    const { stack, memo } = this;
    switch (code) {
      case "\x80":
        return this.take(1); // PROTO
      case "(":
        return this.marks.push(stack.length);
      case "N":
        return stack.push(null);
      case "\x88":
      case "\x89":
        return stack.push(code === "\x88");
      case "K":
        return stack.push(this.unsigned(1));
      case "M":
        return stack.push(this.unsigned(2));
      case "J":
        return stack.push(this.take(4).readInt32LE());
      case "\x8a":
        return stack.push(this.long());
      case "U":
      case "T":
      case "X":
        return stack.push(this.take(this.unsigned(code === "U" ? 1 : 4)));
      case ")":
      case "]":
        return stack.push([]);
      case "\x85":
      case "\x86":
      case "\x87":
        return stack.push(this.pop(code.charCodeAt(0) - 0x84)); // TUPLE1 to 3
      case "t":
        return stack.push(this.popToMark());
      case "}":
        return stack.push(new Instance("dict"));
      case "a":
      case "e":
        return this.append(code === "a" ? this.pop(1) : this.popToMark());
      case "s":
      case "u":
        return this.setItems(code === "s" ? this.pop(2) : this.popToMark());
      case "q":
      case "r":
        return memo.set(this.unsigned(code === "q" ? 1 : 4), stack.at(-1));
      case "h":
      case "j":
        return stack.push(memo.get(this.unsigned(code === "h" ? 1 : 4)));
      case "c":
        return stack.push(this.global());
      case "R":
      case "\x81": {
        // REDUCE, NEWOBJ
        const [callee, args] = this.pop(2);
        if (!(callee instanceof Instance) || !Array.isArray(args)) throw this.damaged();
        return stack.push(new Instance(callee.type, args));
      }
      case "b": {
        // BUILD
        const [state] = this.pop(1);
        return Object.assign(this.top(), { state });
      }
      default: {
        const opcode = `0x${code.charCodeAt(0).toString(16)}`;
        const detail = `Its opcode ${opcode} is not read. Use the original files, which are pickles of protocol 2.`;
        throw refusal("unsafe-pickle", { file: this.file, value: opcode, detail });
      }
    }
  }

  private global(): Instance {
    const line = (): string =>
      this.take(this.bytes.indexOf(10, this.at) + 1 - this.at)
        .toString()
        .trim();
    const name = `${line()}.${line()}`;
    if (GLOBALS.includes(name)) return new Instance(name);
    const detail = `It calls for ${quoted(name)}, and pickles are never executed. Use the original files, or send tables.`;
    throw refusal("unsafe-pickle", { file: this.file, value: name, detail });
  }

  private long(): number {
    const digits = this.take(this.unsigned(1));
    if (digits.length > 6) throw this.damaged();
    return digits.length === 0 ? 0 : digits.readIntLE(0, digits.length);
  }

  private append(items: unknown[]): void {
    const list = this.stack.at(-1);
    if (!Array.isArray(list)) throw this.damaged();
    for (const item of items) list.push(item);
  }

  private setItems(pairs: unknown[]): void {
    const { items } = this.top();
    for (let i = 0; i < pairs.length; i += 2) {
      items.set(Buffer.isBuffer(pairs[i]) ? String(pairs[i]) : pairs[i], pairs[i + 1]);
    }
  }

  private top(): Instance {
    const top = this.stack.at(-1);
    if (top instanceof Instance) return top;
    throw this.damaged();
  }

  private pop(count: number): unknown[] {
    if (!(count >= 0 && count <= this.stack.length)) throw this.damaged();
    return this.stack.splice(this.stack.length - count);
  }

  private popToMark(): unknown[] {
    return this.pop(this.stack.length - (this.marks.pop() ?? Number.NaN));
  }

  private unsigned(size: number): number {
    return this.take(size).readUIntLE(0, size);
  }

  private take(size: number): Buffer {
    if (size < 0 || this.at + size > this.bytes.length) throw this.damaged();
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  private damaged(): Error {
    const detail = `The pickle is damaged or cut short at byte ${this.at}. Fetch the file again.`;
    return refusal("damaged-file", { file: this.file, detail });
  }
}

export function readPickle({ name, path }: InputFile): unknown {
  if (fs.statSync(path).size <= MAX_BYTES) return new Unpickler(name, fs.readFileSync(path)).read();
  throw overLimit({ file: name, detail: "A pickle may have at most 256 MiB. Save the data as npz or as tables." });
}
