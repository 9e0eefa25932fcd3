import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Job } from "../../spec/job-reply.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { Page } from "../../spec/list.js";
import type { DatasetReport } from "../../spec/report.js";
import type { Preset } from "../../spec/system-reply.js";
import type { Call } from "../curl.js";
import { useResource } from "../use-resource.js";
import { ActionForm } from "./action-form.js";
import { ChoiceField, LinesField, parseObject, TextField } from "./fields.js";

const MORE = "Other fields of the job, as JSON";

interface Goal {
  text: string;
  task: TrainRequest["task"];
}

/** What the dataset could teach: its labels first, then its links, then any other column. */
function goalsOf({ nodeTypes, relations, molecules }: DatasetReport): Goal[] {
  const isTyped = nodeTypes.length > 1;
  const columns = (areLabels: boolean): Goal[] =>
    nodeTypes.flatMap(({ name: nodeType, label, columns }) =>
      columns
        .filter(
          ({ name, type, useless }) =>
            (name === label) === areLabels && (areLabels || (!useless && type !== "text" && type !== "date")),
        )
        .map(({ name }) => ({
          text: isTyped ? `${name} of ${nodeType}` : name,
          task: { target: name, ...(isTyped && { nodeType }) },
        })),
    );
  const links = (molecules ? [] : relations.filter(({ added }) => !added)).map(
    ({ src, name, dst }): Goal => ({
      text: name === "edge" ? "New links" : `New links: ${src} → ${name} → ${dst}`,
      task: { kind: "link-prediction", relation: [src, name, dst] },
    }),
  );
  return [...columns(true), ...links, ...columns(false)];
}

const suits = ({ spec }: Preset, { molecules }: DatasetReport): boolean =>
  spec.model !== undefined && Boolean(spec.task?.kind?.startsWith("graph-")) === Boolean(molecules);

export function TrainForm({ dataset, report }: { dataset: string; report: DatasetReport }): JSX.Element {
  const presets = useResource<Page<Preset>>("/v1/presets").value?.items.filter((one) => suits(one, report)) ?? [];
  const goals = useMemo(() => goalsOf(report), [report]);
  const [goal, setGoal] = useState("0");
  const [preset, setPreset] = useState("");
  const [epochs, setEpochs] = useState("");
  const [name, setName] = useState("");
  const [more, setMore] = useState("");

  function call(): Call | Error {
    const others = parseObject(more, MORE);
    if (others instanceof Error) return others;
    const { task, stop } = others as Partial<TrainRequest>;
    const json = {
      dataset,
      ...(name && { name }),
      ...(preset && { preset }),
      ...others,
      task: { ...goals[Number(goal)]?.task, ...task },
      ...(epochs && { stop: { epochs: Number(epochs), ...stop } }),
    };
    return { method: "POST", path: "/v1/jobs", json };
  }

  return (
    <ActionForm<Job>
      call={call()}
      label="Start training"
      busyLabel="Starting…"
      onReply={({ id }) => location.assign(`#/jobs/${id}`)}
    >
      <ChoiceField
        label="What to predict"
        value={goal}
        onChange={setGoal}
        choices={goals.map(({ text }, place) => [`${place}`, text])}
      />
      <ChoiceField
        label="Preset"
        value={preset}
        onChange={setPreset}
        choices={[["", "Defaults"], ...presets.map((one): [string, string] => [one.name, one.name])]}
        hint={presets.find((one) => one.name === preset)?.description ?? "The server picks settings that suit the data"}
      />
      <div class="fields">
        <TextField label="Most epochs" kind="count" value={epochs} onChange={setEpochs} placeholder="Automatic" />
        <TextField label="Model name" value={name} onChange={setName} placeholder="The dataset's" />
      </div>
      <details>
        <summary>More options</summary>
        <LinesField label={MORE} value={more} onChange={setMore} placeholder='{"model": {"kind": "gat"}, "seed": 0}' />
      </details>
    </ActionForm>
  );
}
