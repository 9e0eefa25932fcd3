// Turns a reference's cells into a relation from each row to its parent.
import { meansMissing } from "../../spec/cells.js";
import { type ImportContext, joinColumns } from "../context.js";
import { type ImportedRelation, RelationWriter } from "../graph/relation.js";
import { counted, located, quoted, refusal } from "../refusals.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import { hashBytes, StringTable } from "../store/string-table.js";
import type { Row } from "../tables/row.js";
import { KeyReader, splitKey } from "./key-cells.js";
import { type LinkedTable, optionOf } from "./parts.js";
import type { Reference } from "./references.js";

const BLANK = -1;
/** The cell that is number i among the strays is stored as STRAY - i. */
const STRAY = -2;
/** A lookup in a large table is mostly cache misses, and those of a batch overlap. */
const BATCH_ROWS = 256;

export interface StoredRows {
  count: number;
  /** By key, its row, or -1 if that was skipped. Left out where the two are the same. */
  rowOfKey?: Int32Array;
}

export class LinkWriter {
  /** For each row: the number of its parent's key, BLANK, or a stray. */
  private readonly codes: ArrayWriter<Int32Array>;
  private readonly reader: KeyReader;
  /** The distinct cells that are no key as they stand, and for each its code. */
  private readonly strays = new StringTable();
  private readonly strayCodes: number[] = [];
  private firstDangling?: { line: number; value: string };
  private respelled?: string;
  /** The rows that wait to be looked up. Cell i is `bytes[offsets[i], offsets[i + 1])`. */
  private readonly batch = {
    count: 0,
    bytes: Buffer.alloc(1 << 14),
    offsets: new Int32Array(BATCH_ROWS + 1),
    hashes: new Int32Array(BATCH_ROWS),
    lines: new Float64Array(BATCH_ROWS),
  };

  constructor(
    private readonly context: ImportContext,
    private readonly child: LinkedTable,
    readonly reference: Reference,
  ) {
    this.codes = context.draft.writer<Int32Array>("parents", Int32Array);
    this.reader = new KeyReader(reference.cells);
  }

  add(row: Row): void {
    const { reader, batch } = this;
    const start = batch.offsets[batch.count];
    const end = start + (reader.read(row) ? reader.end - reader.start : 0);
    if (end > batch.bytes.length) batch.bytes = Buffer.concat([batch.bytes], 2 * end);
    for (let from = reader.start, to = start; to < end; ) batch.bytes[to++] = reader.bytes[from++];
    batch.hashes[batch.count] = hashBytes(batch.bytes, start, end);
    batch.lines[batch.count] = row.line;
    batch.offsets[++batch.count] = end;
    if (batch.count === BATCH_ROWS) this.lookUp();
  }

  finish({ count, rowOfKey }: StoredRows): ImportedRelation {
    const { context, child, strays } = this;
    const { draft } = context;
    const { name, parent } = this.reference;
    const edges = new RelationWriter(
      context,
      child.table.file.name,
      { src: child.name, name, dst: parent.name },
      false,
    );
    const rows = draft.writer<Int32Array>("dangling-rows", Int32Array);
    const bytes = draft.writer<Uint8Array>("dangling-bytes", Uint8Array);
    const offsets = draft.writer<Float64Array>("dangling-offsets", Float64Array);
    offsets.push(0);
    this.lookUp();
    const codes = this.codes.finish();
    let row = 0;
    for (const piece of readPieces<Int32Array>(codes, Int32Array)) {
      for (let i = 0; i < piece.length; i++, row++) {
        const code = piece[i];
        const parentRow = code >= 0 && rowOfKey ? rowOfKey[code] : code;
        if (parentRow >= 0) edges.add(row, parentRow);
        else if (code !== BLANK) {
          rows.push(row);
          bytes.append(Buffer.from(code >= 0 ? parent.key.keys.text(code) : strays.text(STRAY - code)));
          offsets.push(bytes.length);
        }
      }
    }
    draft.discard(codes);
    const relation = edges.finish(count, joinColumns([]));
    relation.stored.reference = true;
    relation.report.reference = true;
    if (rows.length > 0) {
      relation.stored.dangling = { rows: rows.finish(), keys: { bytes: bytes.finish(), offsets: offsets.finish() } };
    }
    this.account(relation.stored.count, rows.length);
    return relation;
  }

  private lookUp(): void {
    const { count, bytes, offsets, hashes } = this.batch;
    const { keys } = this.reference.parent.key;
    keys.prefetch(hashes, count);
    for (let i = 0; i < count; i++) {
      const key = keys.find(bytes, offsets[i], offsets[i + 1], hashes[i]);
      this.codes.push(key >= 0 ? key : offsets[i] === offsets[i + 1] ? BLANK : this.strayCode(i));
    }
    this.batch.count = 0;
  }

  private strayCode(i: number): number {
    const { reader, strays, strayCodes } = this;
    const { bytes, offsets, hashes, lines } = this.batch;
    const stray = strays.intern(bytes, offsets[i], offsets[i + 1], hashes[i]);
    if (stray < strayCodes.length) return strayCodes[stray];
    const value = strays.text(stray);
    const { keys, finder } = this.reference.parent.key;
    const key = finder.find(value);
    const code = key >= 0 ? key : splitKey(value, reader.cells.length).some(meansMissing) ? BLANK : STRAY - stray;
    if (key >= 0) this.respelled ??= `${quoted(value)} as ${quoted(keys.text(key))}`;
    else if (code !== BLANK) this.firstDangling ??= { line: lines[i], value };
    strayCodes.push(code);
    return code;
  }

  private account(linked: number, dangling: number): void {
    const { child, firstDangling, respelled } = this;
    const { warnings } = this.context;
    const { name, parent, isUnproven } = this.reference;
    const file = child.table.file.name;
    if (respelled)
      warnings.push(`${file}: matched cells of ${quoted(name)} to keys of another spelling, such as ${respelled}.`);
    if (dangling === 0) return;
    const line = firstDangling?.line || undefined;
    const example = firstDangling ? `, such as ${quoted(firstDangling.value)}` : "";
    if (linked === 0 && isUnproven) {
      const detail =
        `No cell of ${quoted(name)}${example}, is a key of ${quoted(parent.name)}, such as ${quoted(parent.key.keys.text(0))}. ` +
        `Write them alike, name that table's key in ${optionOf(parent, "id")}, or give the column null in ${optionOf(child, "references")}.`;
      throw refusal("unknown-nodes", { file, line, column: name, value: firstDangling?.value, detail });
    }
    const detail = `Left ${counted(dangling, "row")} unlinked, whose ${quoted(name)} is not in ${quoted(parent.name)}${example}.`;
    warnings.push(located({ file, line, detail }));
  }
}
