// An upload keeps one spelling of each word, which may not be the one that a model learned from another upload.

const trimmed = (word: string): string => word.normalize("NFC").replace(/\s+/g, " ").trim();

/** Gives the known word that a cell spells with other spaces or, if just one fits, in another case. Else it gives the cell. */
export function respeller(known: string[]): (cell: string) => string {
  const exact = new Set(known);
  // The first of the known words wins.
  const byTrimmed = new Map(known.toReversed().map((word) => [trimmed(word), word]));
  const byLowerCase = new Map<string, string | undefined>();
  for (const [plain, word] of byTrimmed)
    byLowerCase.set(plain.toLowerCase(), byLowerCase.has(plain.toLowerCase()) ? undefined : word);
  return (cell) => {
    if (exact.has(cell)) return cell;
    const plain = trimmed(cell);
    return byTrimmed.get(plain) ?? byLowerCase.get(plain.toLowerCase()) ?? cell;
  };
}

/** A column's distinct cells in the known spellings. Where the column has both spellings, they are two values. */
export function respelled(cells: string[], known: string[]): string[] {
  const respell = respeller(known);
  const wanted = new Set(known);
  const present = new Set(cells.filter((cell) => wanted.has(cell)));
  if (present.size === wanted.size) return cells;
  return cells.map((cell) => {
    const word = respell(cell);
    return present.has(word) ? cell : word;
  });
}
