// What happens to a SMILES before RDKit reads it, and what to tell a chemist when RDKit will not.

const MOST_CHARACTERS = 20_000;
/** RDKit walks a chain by recursion, at 112 bytes an atom, and nothing guards the end of its stack of 64 KiB. */
export const MOST_ATOMS = 500;
export const MOST_RINGS = 100;

const ATOM = /\[[^[\]]*\]|Cl|Br|[A-Za-z]/g;
const HYDROGEN_BRANCH = /\(\[H\]\)/g;
const RING_MARK = /%\(\d+\)|%\d\d|\d/g;

export interface PlainSmiles {
  text: string;
  atoms: number;
  rings: number;
}

const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Without isotopes, atom maps and a CXSMILES suffix; or a fault. */
export function plainSmiles(given: string): PlainSmiles | string {
  if (given.length > MOST_CHARACTERS)
    return `It has ${given.length} characters, and a SMILES may have ${MOST_CHARACTERS}. Give a part of the molecule.`;
  const [smiles, suffix] = given.trim().split(/\s+/, 2);
  if (!smiles) return "It is empty. Give a SMILES, such as CCO.";
  if (smiles.startsWith("InChI=")) return "It is an InChI. Give the molecule's SMILES.";
  if (suffix && !suffix.startsWith("|")) return "It has a space in it. Give the SMILES alone, without a name.";
  if (/(?<!-)>/.test(smiles)) return "It is a reaction. Give one of its molecules.";
  if (smiles.includes("*")) return "It has a wildcard atom, *. Write the group that it stands for.";
  const stray = /[^A-Za-z0-9@+\-[\]()=#$:/\\.%<>]/u.exec(smiles);
  if (stray) return `Character ${stray.index + 1}, ${JSON.stringify(stray[0])}, has no meaning in a SMILES. Remove it.`;
  const text = smiles.replace(/\[\d+(?=[A-Za-z])/g, "[").replace(/:\d+\]/g, "]");
  const atoms = countOf(text, ATOM) - countOf(text, HYDROGEN_BRANCH);
  if (atoms > MOST_ATOMS) return `It has ${atoms} atoms, and a SMILES may have ${MOST_ATOMS}. Give a part of it.`;
  const rings = Math.floor(countOf(text.replace(ATOM, "C"), RING_MARK) / 2);
  if (rings > MOST_RINGS) return `It has ${rings} rings, and a SMILES may have ${MOST_RINGS}. Give a part of it.`;
  return { text, atoms, rings };
}

const atomNumber = (index: string): number => Number(index) + 1;

const CAUSES: [RegExp, (match: string[]) => string][] = [
  [/unclosed ring/, () => "It has an unclosed ring. Each ring number must come twice."],
  [/extra open parenthes/, () => 'It has an unclosed branch. Add the missing ")".'],
  [/extra close parenthes/, () => 'It closes a branch that was never opened. Remove the ")", or add a "(".'],
  [/ring closure (\d+)/, ([, ring]) => `Ring number ${ring} joins an atom to itself or to its neighbour. Move it.`],
  [
    /valence for atom # ?(\d+) (\w+)(?:, (\d+))?/,
    ([, atom, symbol, valence]) =>
      `Atom ${atomNumber(atom)} (${symbol}) has ${valence ? `a valence of ${valence}` : "a valence"}, which is too high. ` +
      "Remove a bond, or write its charge, as in [N+].",
  ],
  [
    /Unkekulized atoms: ([\d ]+)/,
    ([, atoms]) =>
      `The aromatic atoms ${atoms.trim().split(" ").slice(0, 12).map(atomNumber).join(", ")} cannot be kekulized: ` +
      "no pattern of double bonds fits them. Check the ring's size, and write a nitrogen that has a hydrogen as [nH].",
  ],
  [
    /non-ring atom (\d+)/,
    ([, atom]) => `Atom ${atomNumber(atom)} is written as aromatic, and is in no ring. Write it in upper case.`,
  ],
];

/** From RDKit's log. Atoms are counted from 1. */
export function smilesFault(text: string, log: string): string {
  for (const [pattern, describe] of CAUSES) {
    const match = pattern.exec(log);
    if (match) return describe(match);
  }
  const position = Number(/around position (\d+)/.exec(log)?.[1]);
  const place = position ? ` near "${text.slice(Math.max(0, position - 2), position + 6)}"` : "";
  return `It is not a valid SMILES${place}. Check its symbols and brackets.`;
}
