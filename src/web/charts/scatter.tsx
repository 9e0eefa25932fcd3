import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { JobResult } from "../../spec/job-result.js";
import { ChoiceField } from "../components/fields.js";
import { figure } from "../wording.js";

/** The plot is a square of this side, with its axes outside it. */
const SIDE = 260;
const TICKS = [0, 0.5, 1];

export function Scatter({ samples }: { samples: NonNullable<JobResult["scatter"]> }): JSX.Element {
  const [chosen, setChosen] = useState(samples[0].target);
  const { target, measured, predicted } = samples.find((sample) => sample.target === chosen) ?? samples[0];
  const least = Math.min(...measured, ...predicted);
  const range = Math.max(...measured, ...predicted) - least || 1;
  const along = (value: number): number => (SIDE * (value - least)) / range;
  return (
    <>
      {samples.length > 1 && (
        <ChoiceField
          label="Target"
          value={chosen}
          onChange={setChosen}
          choices={samples.map((one) => [one.target, one.target])}
        />
      )}
      {measured.length === 0 ? (
        <p class="quiet">No held-out item has a value for this target.</p>
      ) : (
        <svg
          class="scatter"
          viewBox={`-70 -10 ${SIDE + 100} ${SIDE + 52}`}
          role="img"
          aria-label={`${target}, predicted against measured: ${measured.length} points`}
        >
          {TICKS.map((share) => (
            <g key={share}>
              <path class="grid" d={`M0 ${SIDE * share}H${SIDE}M${SIDE * share} 0V${SIDE}`} />
              <text x={SIDE * share} y={SIDE + 16}>
                {figure(least + range * share)}
              </text>
              <text class="end" x={-8} y={SIDE * (1 - share) + 3}>
                {figure(least + range * share)}
              </text>
            </g>
          ))}
          <path class="ideal" d={`M0 ${SIDE}L${SIDE} 0`} />
          {measured.map((value, item) => (
            <circle key={item} cx={along(value)} cy={SIDE - along(predicted[item])} r={2.5} />
          ))}
          <text x={SIDE / 2} y={SIDE + 36}>
            Measured {target}
          </text>
          <text transform={`translate(-58 ${SIDE / 2}) rotate(-90)`}>Predicted</text>
        </svg>
      )}
    </>
  );
}
