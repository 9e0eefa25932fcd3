// What commands write passes through here, so that names and messages from data cannot drive the terminal.
import stringWidth from "string-width";

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Control characters, and those that reorder text, are spelled out as JSON spells them. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escaped);

/** A command's answer, on stdout. */
export function print(lines: string[]): void {
  if (lines.length > 0) console.log(lines.map(printable).join("\n"));
}

export const jsonLines = (value: unknown): string[] => JSON.stringify(value, null, 2).split("\n");

/** Progress, warnings and errors, on stderr. */
export function note(...lines: string[]): void {
  for (const line of lines) console.error(printable(line));
}

/** Lines whose cells stand in columns, though some characters take two places on a terminal and some none. */
export function table(rows: string[][]): string[] {
  const shown = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of shown)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, stringWidth(cell));
  return shown.map((row) =>
    row
      .map((cell, i) => cell + " ".repeat(widths[i] - stringWidth(cell)))
      .join("  ")
      .trimEnd(),
  );
}

/** Four decimals, or four digits where those would hide or bloat it. */
export function figure(value: number | null | undefined): string {
  if (typeof value !== "number") return "-";
  const size = Math.abs(value);
  if (size >= 1000) return value.toFixed(0);
  return size === 0 || (size >= 0.01 && size < 10) ? value.toFixed(4) : value.toPrecision(4);
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** As it must be typed in a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
