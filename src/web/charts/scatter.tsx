import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { JobResult } from "../../spec/job-result.js";
import { ChoiceField } from "../components/fields.js";
import { figure } from "../wording.js";
import { SIDE, SquarePlot } from "./square-plot.js";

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
        <SquarePlot
          label={`${target}, predicted against measured: ${measured.length} points`}
          xTitle={`Measured ${target}`}
          yTitle="Predicted"
          ticks={TICKS}
          tickText={(share) => figure(least + range * share)}
          hasDiagonal
        >
          {measured.map((value, item) => (
            <circle key={item} cx={along(value)} cy={SIDE - along(predicted[item])} r={2.5} />
          ))}
        </SquarePlot>
      )}
    </>
  );
}
