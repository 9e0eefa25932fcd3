import { expect, it } from "vitest";
import { atomicNumber, covalentRadius, elementSymbol } from "../../../src/engine/graph/elements.js";
import { geometryFault, inferBonds } from "../../../src/engine/graph/geometry.js";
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
