import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Curve } from "../use-histories.js";
import { figure } from "../wording.js";

const HEIGHT = 180;
/** As many as theme.css has. */
const COLOURS = 8;

export interface Line extends Curve {
  label: string;
  colour: number;
}

const colourOf = ({ colour }: Line): string => `--series-${colour % COLOURS}`;

/** A canvas cannot read the theme, so its colours are looked up at each drawing. */
const themed = (variable: string) => (): string => getComputedStyle(document.body).getPropertyValue(variable);

function optionsFor(lines: Line[], width: number, onPoint: (step?: number) => void): uPlot.Options {
  const axis: uPlot.Axis = {
    stroke: themed("--quiet"),
    font: "11px system-ui, sans-serif",
    grid: { stroke: themed("--rule"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) =>
      ticks.map((tick) => tick.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 })),
  };
  return {
    width,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { x: { time: false } },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        incrs: Array.from({ length: 30 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3)),
      },
      { ...axis, size: 48 },
    ],
    series: [
      {},
      ...lines.map((line) => ({
        stroke: themed(colourOf(line)),
        width: 1.75,
        spanGaps: true,
        // A lone value makes no line.
        points: {
          show: ({ data }: uPlot, series: number) =>
            [...data[series]].filter((value) => typeof value === "number").length === 1,
        },
      })),
    ],
    hooks: { setCursor: [({ cursor: { idx }, data }) => onPoint(typeof idx === "number" ? data[0][idx] : undefined)] },
  };
}

const aligned = (lines: Line[]): uPlot.AlignedData => uPlot.join(lines.map(({ steps, values }) => [steps, values]));

/** Values against the step. The legend gives the latest ones, or those under the pointer. */
export function LineChart({ title, lines }: { title: string; lines: Line[] }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const [pointedStep, setPointedStep] = useState<number>();
  const points = lines.reduce((total, { steps }) => total + steps.length, 0);
  const shownStep = pointedStep ?? Math.max(...lines.map(({ steps }) => steps.at(-1) ?? 0));

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const chart = new uPlot(optionsFor(lines, element.clientWidth, setPointedStep), aligned(lines), element);
    plot.current = chart;
    const sizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT }));
    sizes.observe(element);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.onchange = () => chart.redraw();
    return () => {
      scheme.onchange = null;
      sizes.disconnect();
      chart.destroy();
    };
  }, [lines.map(({ label }) => label).join()]);
  useEffect(() => plot.current?.setData(aligned(lines)), [points]);

  return (
    <figure class="card chart">
      <figcaption>
        <h2>{title}</h2>
        <small>step {figure(shownStep)}</small>
      </figcaption>
      <div ref={holder} class="plot" role="img" aria-label={`${title} against the step: ${points} points`} />
      <ul class="legend">
        {lines.map((line) => (
          <li key={line.label}>
            <i style={{ background: `var(${colourOf(line)})` }} />
            {line.label} <b>{figure(line.values[line.steps.findLastIndex((step) => step <= shownStep)])}</b>
          </li>
        ))}
      </ul>
    </figure>
  );
}
