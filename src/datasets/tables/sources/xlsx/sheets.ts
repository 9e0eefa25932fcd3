// A workbook's sheets, as the text of the cells that a spreadsheet shows.
import type { InputFile } from "../../../context.js";
import { counted, overLimit, quoted } from "../../../refusals.js";
import { type DeclaredType, isZeroPadded } from "../source.js";
import { fillMerged, type Grid, type Place, type Range } from "./merged-cells.js";
import { type NumberSpeller, numberSpellers, plainNumber } from "./number-formats.js";
import { type Attributes, WORKBOOK_PART, withoutPrefix, XlsxPackage, type XmlVisitor } from "./package.js";

/** Excel's own. */
const LAST: Place = { row: 1_048_575, column: 16_383 };
const MAX_CELLS = 50_000_000;

export interface Sheet extends Grid {
  name: string;
  isHidden: boolean;
  declaredTypes: DeclaredType[];
  /** The row of the first formula that was saved without its result. */
  uncalculatedRow?: number;
}

interface Lookups {
  strings: string[];
  spellers: NumberSpeller[];
  /** Counts cells against the limit. */
  spend(cells: number): void;
}

function checked(place: Place, address: string): Place {
  if (place.row >= 0 && place.row <= LAST.row && place.column <= LAST.column) return place;
  throw new Error(`${quoted(address)} is no place in a sheet`);
}

function placeOf(address: string): Place {
  const [, letters = "", digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  let column = 0;
  for (let i = 0; i < letters.length; i++) column = 26 * column + letters.charCodeAt(i) - 64;
  return checked({ row: Number(digits) - 1, column: column - 1 }, address);
}

/** Gathers the text of the `v` and `t` elements, less the readings that Japanese text may carry in `rPh`. */
class TextCollector {
  private text = "";
  private isOpen = false;
  private isReading = false;

  open(element: string): void {
    if (element === "rPh") this.isReading = true;
    this.isOpen = (element === "v" || element === "t") && !this.isReading;
  }

  close(element: string): void {
    if (element === "rPh") this.isReading = false;
    this.isOpen = false;
  }

  readonly add = (text: string): void => {
    if (this.isOpen) this.text += text;
  };

  /** A control character is written like _x000D_. */
  take(): string {
    const { text } = this;
    this.text = "";
    return text.replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}

function sharedStrings(xlsx: XlsxPackage, part: string): string[] {
  const strings: string[] = [];
  const collector = new TextCollector();
  xlsx.visit(part, {
    open: (element) => collector.open(element),
    text: collector.add,
    close(element) {
      collector.close(element);
      if (element === "si") strings.push(collector.take());
    },
  });
  return strings;
}

function shownText(stored: string, { t: type = "n", s: style = "0" }: Attributes, lookups: Lookups): string {
  if (stored === "") return "";
  if (type === "n") return (lookups.spellers[Number(style)] ?? plainNumber)(stored);
  if (type === "b") return String(stored === "1" || stored === "true");
  const text = type === "s" ? lookups.strings[Number(stored)] : stored;
  if (text === undefined) throw new Error(`it has no shared string ${quoted(stored)}`);
  return text;
}

/** A row or a cell without an address follows the one before it. */
function cellReader(sheet: Sheet, merged: Range[], lookups: Lookups): XmlVisitor {
  const collector = new TextCollector();
  let place: Place = { row: -1, column: -1 };
  let cell: Attributes = {};
  let hasFormula = false;
  function store(text: string): void {
    const { row, column } = checked(place, `row ${place.row + 1}, column ${place.column + 1}`);
    const width = Math.max(sheet.width, column + 1);
    lookups.spend(Math.max(sheet.rows.length, row + 1) * width - sheet.rows.length * sheet.width);
    sheet.width = width;
    sheet.rows[row] ??= [];
    sheet.rows[row][column] = text;
    if (isZeroPadded(text)) sheet.declaredTypes[column] = "text";
  }
  return {
    open(element, attributes) {
      const { r: address, ref } = attributes;
      collector.open(element);
      if (element === "row") place = { row: address ? Number(address) - 1 : place.row + 1, column: -1 };
      else if (element === "c") {
        place = address ? placeOf(address) : { row: place.row, column: place.column + 1 };
        cell = attributes;
        hasFormula = false;
      } else if (element === "f") hasFormula = true;
      else if (element === "mergeCell" && ref) {
        const [first, last = first] = ref.split(":").map(placeOf);
        merged.push({ first, last });
      }
    },
    text: collector.add,
    close(element) {
      collector.close(element);
      if (element !== "c") return;
      const text = shownText(collector.take(), cell, lookups);
      if (text !== "") store(text);
      else if (hasFormula && cell.t !== "str") sheet.uncalculatedRow ??= place.row;
    },
  };
}

/** Those that have cells. Throws a Problem for a workbook that is too large, and a plain Error for a damaged one. */
export async function readSheets(file: InputFile): Promise<Sheet[]> {
  const xlsx = await XlsxPackage.open(file.path);
  const relationships = xlsx.relationships();
  const listed: Attributes[] = [];
  let system: 1900 | 1904 = 1900;
  xlsx.visit(WORKBOOK_PART, {
    open(element, attributes) {
      if (element === "sheet") listed.push(attributes);
      if (element === "workbookPr" && ["1", "true"].includes(attributes.date1904 ?? "")) system = 1904;
    },
  });
  const partOf = (wanted: string): string | undefined =>
    [...relationships.values()].find(({ type, part }) => type === wanted && xlsx.has(part))?.part;
  const stringsPart = partOf("sharedStrings");
  const stylesPart = partOf("styles");
  let spent = 0;
  const lookups: Lookups = {
    strings: stringsPart ? sharedStrings(xlsx, stringsPart) : [],
    spellers: stylesPart ? numberSpellers(xlsx, stylesPart, system) : [],
    spend(cells) {
      spent += cells;
      if (spent <= MAX_CELLS) return;
      const most = `${counted(MAX_CELLS, "cell")}, from A1 to each sheet's last value`;
      throw overLimit({ file: file.name, detail: `A workbook may span at most ${most}. Save the sheet as CSV.` });
    },
  };
  const read = new Set<string>();
  return listed.flatMap((attributes) => {
    const { name = "", state = "visible" } = attributes;
    const idKey = Object.keys(attributes).find((key) => withoutPrefix(key) === "id");
    const target = relationships.get(idKey && attributes[idKey]);
    if (!target || read.has(target.part)) throw new Error(`the sheet ${quoted(name)} has no part of its own`);
    read.add(target.part);
    if (target.type !== "worksheet") return [];
    const sheet: Sheet = { name, isHidden: state !== "visible", rows: [], width: 0, declaredTypes: [] };
    const merged: Range[] = [];
    xlsx.visit(target.part, cellReader(sheet, merged, lookups));
    fillMerged(sheet, merged);
    return sheet.width > 0 ? sheet : [];
  });
}
