import type { JSX } from "preact";
import type { AtomEffect, Drawing } from "../../../spec/explanation.js";
import { largestOf, signed, toneOf } from "./effects.js";

/** The picture's units for each of the drawing's. */
const SCALE = 26;
const MARGIN = 30;
/** So that a small molecule is not blown up. */
const LEAST = { width: 360, height: 160 };
const BOND_GAP = 4.5;
const LABEL_RADIUS = 9;

type Atom = Drawing["atoms"][number];

/** A bonded, uncharged carbon has none, as chemists draw it. */
function labelOf({ element, charge, hydrogens }: Atom, isAlone: boolean): string {
  if (element === "C" && charge === 0 && !isAlone) return "";
  const borne = hydrogens > 1 ? `H${"₀₁₂₃₄₅₆₇₈₉"[hydrogens]}` : "H".repeat(hydrogens);
  return element + borne + (charge < 0 ? "⁻" : "⁺").repeat(Math.abs(charge));
}

function Bond({ from, to, order }: Record<"from" | "to", Atom & { label: string }> & { order: number }): JSX.Element {
  const angle = (180 * Math.atan2(to.y - from.y, to.x - from.x)) / Math.PI;
  const start = from.label ? LABEL_RADIUS : 0;
  const end = Math.hypot(to.x - from.x, to.y - from.y) - (to.label ? LABEL_RADIUS : 0);
  const lines = Array.from({ length: order }, (_, line) => `M${start} ${BOND_GAP * (line - (order - 1) / 2)}H${end}`);
  return <path d={lines.join("")} transform={`translate(${from.x} ${from.y}) rotate(${angle})`} />;
}

/** From an atom to where its number goes: the middle of the widest gap between its bonds. */
function clearingOf(atoms: Atom[], bonds: Drawing["bonds"], atom: number): { x: number; y: number } {
  const { x, y } = atoms[atom];
  const angles = bonds
    .flatMap(([from, to]) => (from === atom ? atoms[to] : to === atom ? atoms[from] : []))
    .map((other) => Math.atan2(other.y - y, other.x - x))
    .sort((a, b) => a - b);
  const gaps = angles.map((angle, i) => (angles[i + 1] ?? angles[0] + 2 * Math.PI) - angle);
  const widest = gaps.indexOf(Math.max(...gaps));
  const direction = widest < 0 ? Math.PI / 2 : angles[widest] + gaps[widest] / 2;
  return { x: 16 * Math.cos(direction), y: 13 * Math.sin(direction) + 3 };
}

function spanOf(coordinates: number[], least: number): { start: number; size: number } {
  const low = Math.min(...coordinates);
  const high = Math.max(...coordinates);
  const size = Math.max(least, high - low + 2 * MARGIN);
  return { start: (low + high - size) / 2, size };
}

export function MoleculePicture({ drawing, effects }: { drawing: Drawing; effects: AtomEffect[] }): JSX.Element {
  const largest = largestOf(effects);
  const atoms = drawing.atoms.map((atom) => ({
    ...atom,
    x: SCALE * atom.x,
    y: -SCALE * atom.y,
    label: labelOf(atom, drawing.atoms.length === 1),
    effect: effects.find(({ index }) => index === atom.index)?.effect ?? 0,
  }));
  const xs = atoms.map(({ x }) => x);
  const ys = atoms.map(({ y }) => y);
  const across = spanOf(xs, LEAST.width);
  const down = spanOf(ys, LEAST.height);
  return (
    <figure class="picture molecule">
      <svg
        viewBox={`${across.start} ${down.start} ${across.size} ${down.size}`}
        role="img"
        aria-label="The molecule, with its atoms coloured by effect"
      >
        {atoms.map(({ index, element, x, y, effect }, i) => (
          <circle key={i} class={toneOf(effect)} cx={x} cy={y} r={17} opacity={(0.7 * Math.abs(effect)) / largest}>
            <title>{`${element} ${index}: ${signed(effect)}`}</title>
          </circle>
        ))}
        {drawing.bonds.map(([from, to, order], i) => (
          <Bond key={i} from={atoms[from]} to={atoms[to]} order={order} />
        ))}
        {atoms.map(({ index, x, y, label }, i) => (
          <g key={i} transform={`translate(${x} ${y})`}>
            <text y={4.5}>{label}</text>
            <text class="index" {...clearingOf(atoms, drawing.bonds, i)}>
              {index}
            </text>
          </g>
        ))}
      </svg>
      <figcaption>A deeper colour is a larger effect. Atoms are numbered from 0, as they were given.</figcaption>
    </figure>
  );
}
