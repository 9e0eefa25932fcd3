// A predictor names its work on its standard output before it begins. That write is synchronous, so the parent knows
// which model was running even if the process crashes or hangs.

const PREFIX = "working on ";

export interface Activity {
  key: string;
  cursor?: number;
}

let lastLine: string | undefined;

export function announceActivity({ key, cursor }: Activity): void {
  const line = `${PREFIX}${key} ${cursor ?? ""}\n`;
  if (line !== lastLine) process.stdout.write(line);
  lastLine = line;
}

/** Nothing for a line that a library printed. */
export function parseActivity(line: string): Activity | undefined {
  if (!line.startsWith(PREFIX)) return undefined;
  const [key, cursor] = line.slice(PREFIX.length).split(" ");
  return { key, cursor: cursor ? Number(cursor) : undefined };
}
