// Compares the output that a page shows with what was printed.

const ID = /\b[a-z]{2,4}_[\w-]{20,}|\b[0-9a-f]{12,}\b/g;
const NUMBER = /[-+−]?\d+([.,]\d+)*(e[-+]?\d+)?/g;
/** Spaces, and the blocks that bars and curves are drawn with. */
const FILLER = /[\s\u2580-\u259f]/g;

/** What is left of a line without the parts that differ from run to run. */
const wordsOf = (line: string): string => line.replace(ID, "0").replace(NUMBER, "0").replace(FILLER, "");

function hasInOrder(line: string, parts: string[]): boolean {
  let from = 0;
  for (const part of parts) {
    const start = line.indexOf(part, from);
    if (start < 0) return false;
    from = start + part.length;
  }
  return true;
}

/** The shown lines that are part of no printed line. `…` stands for anything, and `job_…` for an id. */
export function missingLines(shown: string, printed: string): string[] {
  const lines = printed.split("\n").map(wordsOf);
  return shown.split("\n").filter((line) => {
    const parts = line.split(/(?:\b[a-z]{2,4}_)?…/).map(wordsOf);
    return !lines.some((candidate) => hasInOrder(candidate, parts));
  });
}
