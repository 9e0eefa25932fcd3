import type { JSX } from "preact";
import type { EdgeEffect } from "../../../spec/explanation.js";
import { largestOf, signed, toneOf } from "./effects.js";
import { type Centre, type Layout, layOut } from "./neighborhood-layout.js";

const LONGEST_ID = 16;
/** How far apart the edges between the same two nodes bend. */
const BEND = 34;

const shortened = (id: string): string => (id.length > LONGEST_ID ? `…${id.slice(1 - LONGEST_ID)}` : id);

type LinkProps = Layout["links"][number] & {
  /** Of the largest effect. */
  share: number;
  /** How many earlier edges have the same ends. */
  repeat: number;
};

function Link({ from, to, edge, share, repeat }: LinkProps): JSX.Element {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const side = (repeat % 2 ? 1 : -1) * Math.sign(to.x - from.x || to.y - from.y);
  const bend = from === to ? -BEND * (repeat + 2) : side * BEND * Math.ceil(repeat / 2);
  const offset = { x: -bend * Math.sin(angle), y: bend * Math.cos(angle) };
  const halfway = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  // Edges crowd at a centre, so their arrows and figures keep away from it.
  const along = 0.5 + 0.12 * (Number(from.isCentre) - Number(to.isCentre));
  const apex = {
    x: from.x + along * (to.x - from.x) + offset.x / 2,
    y: from.y + along * (to.y - from.y) + offset.y / 2,
  };
  const isSteep = Math.abs(Math.sin(angle)) > 0.6;
  const curve =
    from === to
      ? `c${bend / 2} ${bend * 0.67} ${-bend / 2} ${bend * 0.67} 0 0`
      : `Q${halfway.x + offset.x} ${halfway.y + offset.y} ${to.x} ${to.y}`;
  return (
    <g class={`edge ${toneOf(edge.effect)}`}>
      <title>{`${edge.src} → ${edge.dst} (${edge.relation}): ${signed(edge.effect)}`}</title>
      <path d={`M${from.x} ${from.y}${curve}`} stroke-width={1 + 6 * share} />
      <polygon
        points="-5,-6 7,0 -5,6"
        transform={`translate(${apex.x} ${apex.y}) rotate(${(180 * angle) / Math.PI})`}
      />
      <text x={apex.x + (isSteep ? 30 : 0)} y={apex.y + (isSteep ? 4 : -12)}>
        {signed(edge.effect)}
      </text>
    </g>
  );
}

export function NeighborhoodPicture({ centres, edges }: { centres: Centre[]; edges: EdgeEffect[] }): JSX.Element {
  const { places, links, detached } = layOut(centres, edges);
  const largest = largestOf(edges);
  const repeatOf = ({ from, to }: Layout["links"][number], place: number): number =>
    links
      .slice(0, place)
      .filter((other) => (other.from === from && other.to === to) || (other.from === to && other.to === from)).length;
  return (
    <figure class="picture neighborhood">
      <svg viewBox="-245 -180 490 360" role="img" aria-label={`The weightiest edges around ${centres[0].id}`}>
        {detached.map(({ x, y }, i) => (
          <line key={i} x2={x} y2={y} />
        ))}
        {links.map((link, i) => (
          <Link key={i} {...link} share={Math.abs(link.edge.effect) / largest} repeat={repeatOf(link, i)} />
        ))}
        {places.map(({ id, type, x, y, isCentre }, i) => (
          <g key={i} class={isCentre ? "node centre" : "node"}>
            <title>{type ? `${id} (${type})` : id}</title>
            <circle cx={x} cy={y} r={isCentre ? 10 : 6} />
            <text x={x} y={y < 0 ? y - 11 : y + (isCentre ? 24 : 20)}>
              {shortened(type && /^\d+$/.test(id) ? `${type} ${id}` : id)}
            </text>
          </g>
        ))}
      </svg>
      <figcaption>
        A thicker edge has a larger effect.
        {detached.length > 0 && " A dotted line stands for a path of edges that are not shown."}
      </figcaption>
    </figure>
  );
}
