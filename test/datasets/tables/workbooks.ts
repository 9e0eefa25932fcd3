// Writes xlsx files from the specification. A cell is the XML that follows "<c " and its address.
import { zip } from "../packing.js";

const REL = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/** Style 1 is a date and a time, 2 is [h]:mm:ss, 3 is h:mm and 4 is 00000. */
const STYLES =
  '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>' +
  `<cellXfs>${[0, 22, 46, 20, 164].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`;

export const text = (value: string): string => `t="inlineStr"><is><t>${value}</t></is>`;
export const number = (value: number, style = 0): string => `s="${style}"><v>${value}</v>`;

interface Settings {
  date1904?: string;
  merged?: string[];
  hasAddresses?: boolean;
  sharedStrings?: string;
}

export function workbook(sheets: Record<string, string[][]>, settings: Settings = {}): Buffer {
  const { date1904 = "0", merged = [], hasAddresses = true, sharedStrings = "" } = settings;
  const names = Object.keys(sheets);
  const link = (id: string, type: string, to: string): string =>
    `<Relationship Id="${id}" Type="${REL}/${type}" Target="${to}"/>`;
  const at = (address: string): string => (hasAddresses ? ` r="${address}"` : "");
  const row = (cells: string[], r: number): string =>
    `<row${at(`${r + 1}`)}>${cells.map((cell, c) => `<c${at(`${"ABCDEF"[c]}${r + 1}`)} ${cell || ">"}</c>`).join("")}</row>`;
  const merges = `<mergeCells>${merged.map((ref) => `<mergeCell ref="${ref}"/>`).join("")}</mergeCells>`;
  const listed = names.map((name, i) => `<sheet name="${name}" r:id="s${i}"/>`).join("");
  const links = names.map((_, i) => link(`s${i}`, "worksheet", `worksheets/sheet${i}.xml`)).join("");
  return zip({
    "xl/workbook.xml": `<workbook xmlns:r="${REL}"><workbookPr date1904="${date1904}"/><sheets>${listed}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links}${link("y", "styles", "styles.xml")}${link("t", "sharedStrings", "/xl/strings.xml")}</Relationships>`,
    "xl/styles.xml": STYLES,
    "xl/strings.xml": `<sst>${sharedStrings}</sst>`,
    ...Object.fromEntries(
      names.map((name, i) => [
        `xl/worksheets/sheet${i}.xml`,
        `<worksheet><sheetData>${sheets[name].map(row).join("")}</sheetData>${merges}</worksheet>`,
      ]),
    ),
  });
}
