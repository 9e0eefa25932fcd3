// The catalogue's demos, and datasets made from them that hold the types of column and of target that they lack.
const DAY_MS = 86_400_000;
const WORDS = ["fast", "sparse", "learned", "graph", "index", "of", "deep", "random", "trees", "proofs", "models"];
const SYMBOLS = { 1: "H", 6: "C", 7: "N", 8: "O" };

const range = (count) => Array.from({ length: count }, (_, i) => i);
const day = (days) => new Date(Date.UTC(2020, 0, 1) + days * DAY_MS).toISOString().slice(0, 10);

/** Every `step`-th cell is blank. */
const blankEvery = (step, row, cell) => (row % step === step - 1 ? "" : cell);

const PAPERS = [
  "id,pages,downloads,venue,published,open,title,style,tags,flagged,impact",
  ...range(3000).map((v) =>
    [
      `paper-${v}`,
      blankEvery(7, v, 4 + ((v * 7) % 23)),
      Math.round(Math.exp(((v * 37) % 101) / 9)),
      blankEvery(11, v, ["journal", "workshop", "preprint"][v % 3]),
      blankEvery(13, v, day((v * 17) % 1400)),
      v % 4 === 0 ? "yes" : "no",
      [1, 11, 121, 1331].map((place) => WORDS[Math.floor(v / place) % WORDS.length]).join(" "),
      `${Math.sin(v).toFixed(1)};${Math.cos(v).toFixed(1)}`,
      ["code", "code|data", "data|survey"][v % 3],
      v % 16 === 0 ? "retracted" : "sound",
      (1000 + 40 * (v % 3) + 25 * Math.sin(v)).toFixed(1),
    ].join(),
  ),
];

const USERS = [
  "id,age,region,joined,spend",
  ...range(1500).map((v) =>
    [
      `user-${v}`,
      blankEvery(9, v, 18 + ((v * 13) % 60)),
      ["north", "south", "east", "west"][v % 4],
      day((v * 29) % 1400),
      (200 + 30 * (v % 4) + 20 * Math.sin(v)).toFixed(2),
    ].join(),
  ),
];

/** The first molecules of a stored set as extended XYZ, with a class, and a total that is nearly a sum over atoms. */
function classified({ atomStarts, elements, positions }, count) {
  return range(count).flatMap((m) => {
    const atoms = range(atomStarts[m + 1] - atomStarts[m]).map((atom) => atomStarts[m] + atom);
    const kind = atoms.some((atom) => elements[atom] === 8) ? "oxygenated" : "plain";
    const energy = atoms.reduce((sum, atom) => sum - elements[atom] ** 2, Math.sin(m));
    const line = (atom) => [SYMBOLS[elements[atom]], ...positions.subarray(3 * atom, 3 * atom + 3)].join(" ");
    return [String(atoms.length), `id=mol-${m} kind=${kind} energy=${energy.toFixed(3)}`, ...atoms.map(line)];
  });
}

/** Gives the datasets' names. `structuresOf` reads a stored dataset's atoms. */
export async function addDemoData({ send, upload }, structuresOf) {
  const citations = await send("POST", "/v1/datasets", { source: "demo-citations" });
  const shop = await send("POST", "/v1/datasets", { source: "demo-shop" });
  const molecules = await send("POST", "/v1/datasets", { source: "demo-molecules" });
  const made = [
    await upload({ name: "papers", base: citations.id }, { "nodes.csv": PAPERS }),
    await upload({ name: "customers", base: shop.id }, { "nodes.user.csv": USERS }),
    await upload({ name: "compounds" }, { "molecules.xyz": classified(structuresOf(molecules.id), 150) }),
  ];
  return [citations, shop, molecules, ...made].map(({ name }) => name);
}
