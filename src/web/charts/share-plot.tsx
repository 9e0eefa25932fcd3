import type { JSX } from "preact";
import { SIDE, SquarePlot } from "./square-plot.js";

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
    <SquarePlot
      label={`${yTitle} against ${xTitle.toLowerCase()}: ${points.length} points`}
      xTitle={xTitle}
      yTitle={yTitle}
      ticks={TICKS}
      tickText={String}
      hasDiagonal={hasDiagonal}
    >
      <polyline points={points.map(({ x, y }) => `${SIDE * x},${SIDE * (1 - y)}`).join(" ")} />
      {points.map(({ x, y, note }, place) => (
        <circle key={place} cx={SIDE * x} cy={SIDE * (1 - y)} r={3}>
          <title>{note}</title>
        </circle>
      ))}
    </SquarePlot>
  );
}
