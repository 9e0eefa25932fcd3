import type { ComponentChildren, JSX } from "preact";

/** The plot is a square of this side, with its axes outside it. */
export const SIDE = 260;

interface Props {
  /** For a screen reader. */
  label: string;
  xTitle: string;
  yTitle: string;
  /** Both axes have them, as shares of the side. */
  ticks: number[];
  tickText(share: number): string;
  hasDiagonal?: boolean;
  children: ComponentChildren;
}

export function SquarePlot({ label, xTitle, yTitle, ticks, tickText, hasDiagonal, children }: Props): JSX.Element {
  return (
    <svg class="scatter" viewBox={`-70 -10 ${SIDE + 100} ${SIDE + 52}`} role="img" aria-label={label}>
      {ticks.map((share) => (
        <g key={share}>
          <path class="grid" d={`M0 ${SIDE * share}H${SIDE}M${SIDE * share} 0V${SIDE}`} />
          <text x={SIDE * share} y={SIDE + 16}>
            {tickText(share)}
          </text>
          <text class="end" x={-8} y={SIDE * (1 - share) + 3}>
            {tickText(share)}
          </text>
        </g>
      ))}
      {hasDiagonal && <path class="ideal" d={`M0 ${SIDE}L${SIDE} 0`} />}
      {children}
      <text x={SIDE / 2} y={SIDE + 36}>
        {xTitle}
      </text>
      <text transform={`translate(-58 ${SIDE / 2}) rotate(-90)`}>{yTitle}</text>
    </svg>
  );
}
