import type { JSX } from "preact";
import "../styles/jobs.css";

const SIDE = 260;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

export interface SharePoint {
  x: number;
  y: number;
  /** Shown under the pointer. */
  note: string;
}

interface Props {
  xTitle: string;
  yTitle: string;
  points: SharePoint[];
  hasDiagonal?: boolean;
}

/** A line through points whose two values lie between 0 and 1. */
export function SharePlot({ xTitle, yTitle, points, hasDiagonal }: Props): JSX.Element {
  return (
    <svg
      class="scatter share-plot"
      viewBox={`-70 -10 ${SIDE + 100} ${SIDE + 52}`}
      role="img"
      aria-label={`${yTitle} against ${xTitle.toLowerCase()}: ${points.length} points`}
    >
      {TICKS.map((share) => (
        <g key={share}>
          <path class="grid" d={`M0 ${SIDE * share}H${SIDE}M${SIDE * share} 0V${SIDE}`} />
          <text x={SIDE * share} y={SIDE + 16}>
            {share}
          </text>
          <text class="end" x={-8} y={SIDE * (1 - share) + 3}>
            {share}
          </text>
        </g>
      ))}
      {hasDiagonal && <path class="ideal" d={`M0 ${SIDE}L${SIDE} 0`} />}
      <polyline points={points.map(({ x, y }) => `${SIDE * x},${SIDE * (1 - y)}`).join(" ")} />
      {points.map(({ x, y, note }, place) => (
        <circle key={place} cx={SIDE * x} cy={SIDE * (1 - y)} r={3}>
          <title>{note}</title>
        </circle>
      ))}
      <text x={SIDE / 2} y={SIDE + 36}>
        {xTitle}
      </text>
      <text transform={`translate(-46 ${SIDE / 2}) rotate(-90)`}>{yTitle}</text>
    </svg>
  );
}
