import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { featureName } from "../../../spec/causes.js";
import type { Explanation } from "../../../spec/explanation.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import { ChoiceField } from "../fields.js";
import { EffectBars } from "./effect-bars.js";
import { MoleculePicture } from "./molecule-picture.js";
import type { Centre } from "./neighborhood-layout.js";
import { NeighborhoodPicture } from "./neighborhood-picture.js";
import { shortTime, subjectOf } from "./predictions.js";

type Task = TrainRequest["task"];

/** The nodes that an answer is about: one, a pair, or a list's owner and its first item. */
function centresOf({ id = "", src, dst, top, explained }: Explanation, task: Task): Centre[] {
  const source = { id: src ?? id, type: task?.relation?.[0] ?? task?.nodeType };
  const partner = dst ?? (top && explained);
  return partner === undefined ? [source] : [source, { id: partner, type: task?.itemType ?? task?.relation?.[2] }];
}

function Causes({ explanation, task }: { explanation: Explanation; task: Task }): JSX.Element {
  const { features = [], edges = [], atoms = [], drawing, explained } = explanation;
  if (features.length + edges.length + atoms.length === 0)
    return <p class="quiet">No single cause changes this answer.</p>;
  const columnBars = features.map(({ value, effect, ...feature }) => ({
    name: featureName(feature) + (value === undefined ? "" : ` = ${value}`),
    effect,
  }));
  const edgeBars = edges.map(({ src, dst, relation, time, effect }) => ({
    name: `${src} → ${dst}`,
    note: [relation !== "edge" && relation, time && shortTime(time)].filter(Boolean).join(", "),
    effect,
  }));
  const atomBars = atoms.map(({ index, element = "Atom", effect }) => ({ name: `${element} ${index}`, effect }));
  return (
    <>
      <p class="quiet">
        Each effect is how much {explained === undefined ? "the score" : `the answer "${explained}"`} falls without that
        cause alone. <b class="effect-for">Positive</b> ones support it, and <b class="effect-against">negative</b> ones
        count against it.
      </p>
      <div class="halves">
        {drawing && <MoleculePicture drawing={drawing} effects={atoms} />}
        {edges.length > 0 && <NeighborhoodPicture centres={centresOf(explanation, task)} edges={edges} />}
        <div class="stack">
          <EffectBars title="Atoms" bars={atomBars} />
          <EffectBars title="Columns" bars={columnBars} />
          <EffectBars title="Edges" bars={edgeBars} />
        </div>
      </div>
    </>
  );
}

export function Explanations({ explanations, task }: { explanations: Explanation[]; task: Task }): JSX.Element | null {
  const [chosen, setChosen] = useState("0");
  const answered = explanations.filter(({ error }) => !error);
  const explanation = answered[Number(chosen)] ?? answered[0];
  if (!explanation) return null;
  return (
    <section class="stack explanation" aria-label="Explanation">
      <ChoiceField
        label="Explanation for"
        value={chosen}
        onChange={setChosen}
        choices={answered.map((one, place) => [`${place}`, subjectOf(one)])}
      />
      <Causes explanation={explanation} task={task} />
    </section>
  );
}
