// An xlsx file is a zip of XML parts, which refer to one another through parts of relationships.
import path from "node:path";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import { SaxesParser } from "saxes";
import yauzl from "yauzl";
import { quoted } from "../../../refusals.js";

export type Attributes = Partial<Record<string, string>>;

/** Elements are named without their namespace's prefix. */
export interface XmlVisitor {
  open?(element: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(element: string): void;
}

export interface Relationship {
  /** The last word of its type, such as "worksheet". */
  type: string;
  part: string;
}

export const WORKBOOK_PART = "xl/workbook.xml";

export const isXmlPart = (name: string): boolean => /\.xml(\.rels)?$/.test(name);
export const withoutPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Its methods throw a plain Error where the file is damaged. */
export class XlsxPackage {
  private constructor(private readonly parts: Map<string, Buffer>) {}

  static async open(file: string): Promise<XlsxPackage> {
    const parts = new Map<string, Buffer>();
    const zip = await yauzl.openPromise(file);
    for await (const entry of zip.eachEntry()) {
      if (!isXmlPart(entry.fileName)) continue;
      const content = await buffer(await zip.openReadStreamPromise(entry));
      if (zlib.crc32(content) !== entry.crc32) throw new Error(`${quoted(entry.fileName)} fails its CRC`);
      parts.set(entry.fileName, content);
    }
    return new XlsxPackage(parts);
  }

  has(part: string): boolean {
    return this.parts.has(part);
  }

  visit(part: string, { open, text, close }: XmlVisitor): void {
    const content = this.parts.get(part);
    if (!content) throw new Error(`it has no ${quoted(part)}`);
    const parser = new SaxesParser({ position: false, xmlns: false });
    if (open) parser.on("opentag", ({ name, attributes }) => open(withoutPrefix(name), attributes));
    if (close) parser.on("closetag", ({ name }) => close(withoutPrefix(name)));
    if (text) for (const event of ["text", "cdata"] as const) parser.on(event, text);
    parser.write(new TextDecoder().decode(content)).close();
  }

  /** The workbook's, by id. */
  relationships(): Map<string | undefined, Relationship> {
    const found = new Map<string | undefined, Relationship>();
    this.visit("xl/_rels/workbook.xml.rels", {
      open(element, { Id, Type = "", Target = "" }) {
        const part = path.posix.resolve("/xl", Target).slice(1);
        if (element === "Relationship") found.set(Id, { type: path.posix.basename(Type), part });
      },
    });
    return found;
  }
}
