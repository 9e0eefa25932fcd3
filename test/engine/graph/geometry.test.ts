import { expect, it } from "vitest";
import { atomicNumber, covalentRadius, elementSymbol } from "../../../src/engine/graph/elements.js";
import { geometryFault, inferBonds, shapeFault } from "../../../src/engine/graph/geometry.js";
import { lacksHydrogens } from "../../../src/engine/graph/hydrogens.js";
import type { Molecule } from "../../../src/engine/graph/molecule.js";

const turned = ([x, y, z]: number[]): number[] => [
  (2 * x - y + 2 * z) / 3 + 5,
  (2 * x + 2 * y - z) / 3,
  (2 * y + 2 * z - x) / 3,
];
const ring = (radius: number): number[][] =>
  [0, 1, 2, 3, 4, 5].map((i) => [radius * Math.cos((i * Math.PI) / 3), radius * Math.sin((i * Math.PI) / 3), 0]);
const zigzag = (x: number, y: number): number[][] => [0, 1, 2, 3].map((i) => [i * x, (i % 2) * y, 0]);
const BENZENE = [...ring(1.39), ...ring(2.48)];

function molecule(symbols: string, places: number[][]): Molecule {
  const elements = Uint8Array.from(symbols, (symbol) => atomicNumber(symbol) ?? 0);
  const positions = Float32Array.from(places.flat());
  return { elements, positions, bonds: inferBonds(elements, positions) };
}

it("knows the elements", () => {
  expect(["H", "cl", "Au", "Og", "Xx"].map(atomicNumber)).toEqual([1, 17, 79, 118, undefined]);
  expect([elementSymbol(92), covalentRadius(53), covalentRadius(96)]).toEqual(["U", 1.39, 1.69]);
});

it.each([
  ["one atom", "O", [[0, 0, 0]], /^fine/],
  [
    "water",
    "OHH",
    [
      [0, 0, 0],
      [0.96, 0, 0],
      [-0.24, 0.93, 0],
    ],
    /^fine/,
  ],
  ["benzene", "CCCCCCHHHHHH", BENZENE, /^fine/],
  ["butane's real skeleton", "CCCC", zigzag(1.27, 0.85), /^fine/],
  ["toluene's skeleton", "CCCCCCC", [...ring(1.39), [2.9, 0, 0]], /^fine/],
  ["drawn butane", "CCCC", zigzag(1.299, 0.75), /2D drawing/],
  [
    "drawn methane",
    "CHHHH",
    [
      [0, 0, 0],
      [1, 0, 0],
      [-1, 0, 0],
      [0, 1, 0],
      [0, -1, 0],
    ],
    /2D drawing/,
  ],
  ["zeros", "CCCC", zigzag(0, 0), /all its atoms/],
  [
    "an overlap",
    "CCO",
    [
      [0, 0, 0],
      [1, 1, 1],
      [1, 1, 1],
    ],
    /atoms 2 and 3/,
  ],
])("M4: judges %s in any pose", (_, symbols, places, verdict) => {
  for (const pose of [places, places.map(turned)])
    expect(geometryFault(molecule(symbols, pose)) ?? "fine").toMatch(verdict);
});

it("infers bond orders", () => {
  expect([
    ...molecule("HCN", [
      [-1.07, 0, 0],
      [0, 0, 0],
      [1.15, 0, 0],
    ]).bonds,
  ]).toEqual([0, 1, 1, 1, 2, 3]);
  const orders = molecule("CCCCCCHHHHHH", BENZENE).bonds.filter((_, i) => i % 3 === 2);
  expect(orders.sort().join("")).toBe("111111111222");
});

it("gives o-difluorobenzene one Kekulé form in any pose and numbering", () => {
  let places = [...ring(1.39), ...ring(2.74).slice(0, 2), ...ring(2.48).slice(2)];
  const forms = new Set<number>();
  for (let shift = 0; shift < 24; shift++, places = places.map(turned)) {
    const atoms = places.map((_, i) => (i + shift) % 12);
    const { bonds } = molecule(
      atoms.map((i) => "CCCCCCFFHHHH"[i]).join(""),
      atoms.map((i) => places[i]),
    );
    for (let at = 0; at < bonds.length; at += 3)
      if (atoms[bonds[at]] + atoms[bonds[at + 1]] === 1) forms.add(bonds[at + 2]);
  }
  expect(forms.size).toBe(1);
});

it.each([
  ["CO2", 8, 1.16, 180],
  ["CSe2", 34, 1.69, 180],
  ["an amidine's skeleton", 7, 1.32, 125],
])("M4: accepts %s written with single bonds", (_, element, length, degrees) => {
  const angle = (degrees * Math.PI) / 180;
  const positions = Float32Array.of(0, 0, 0, length, 0, 0, length * Math.cos(angle), length * Math.sin(angle), 0);
  const elements = Uint8Array.of(6, element, element);
  expect(geometryFault({ elements, positions, bonds: Int32Array.of(0, 1, 1, 0, 2, 1) })).toBeUndefined();
});

it.each([
  ["a real benzene ring", "CCCCCC", ring(1.39), "3D", /^fine/],
  ["the same under a 2D header", "CCCCCC", ring(1.39), "2D", /header/],
  ["benzene with its hydrogens under a 2D header", "CCCCCCHHHHHH", BENZENE, "2D", /^fine/],
  [
    "a flat chain with a wide angle",
    "CCO",
    [
      [0, 0, 0],
      [1.32, 0.76, 0],
      [2.56, 0.04, 0],
    ],
    "3D",
    /^fine/,
  ],
  [
    "the same without a header",
    "CCO",
    [
      [0, 0, 0],
      [1.32, 0.76, 0],
      [2.56, 0.04, 0],
    ],
    undefined,
    /drawing/,
  ],
  ["drawn butane under a 3D header", "CCCC", zigzag(1.299, 0.75), "3D", /drawing/],
] as const)("judges %s by its header and its geometry", (_, symbols, places, source, verdict) => {
  const flat = molecule(
    symbols,
    places.map((place) => turned([...place])),
  );
  expect(shapeFault({ ...flat, source }) ?? "fine").toMatch(verdict);
});

it("knows a drawn ring by the length of its double bonds", () => {
  const { bonds } = molecule("CCCCCC", ring(1.39));
  expect(shapeFault({ ...molecule("CCCCCC", ring(1.5)), bonds })).toMatch(/all its bonds are 1.50 Å/);
});

it.each([
  ["carbon dioxide", [8, 6, 8], [0, 1, 2, 1, 2, 2], false],
  ["carbon monoxide without its charges", [6, 8], [0, 1, 3], false],
  ["a nitro group without its charges", [9, 7, 8, 8], [0, 1, 1, 1, 2, 2, 1, 3, 1], false],
  ["one atom", [6], [], false],
  ["a radical with a hydrogen", [6, 1], [0, 1, 1], false],
  ["formaldehyde's skeleton", [6, 8], [0, 1, 2], true],
  ["nitric acid's skeleton", [8, 7, 8, 8], [0, 1, 1, 1, 2, 2, 1, 3, 1], true],
])("tells whether %s lacks hydrogens", (_, elements, bonds, lacks) => {
  const given = { elements: Uint8Array.from(elements), positions: new Float32Array(), bonds: Int32Array.from(bonds) };
  expect(lacksHydrogens(given)).toBe(lacks);
});
