import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Job } from "../../spec/job-reply.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { Kinds } from "../../spec/kinds-reply.js";
import type { Page } from "../../spec/list.js";
import type { DatasetReport, NodeTypeReport } from "../../spec/report.js";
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
  const goalsIn = ({ label, columns }: Pick<NodeTypeReport, "label" | "columns">, areLabels: boolean): string[] =>
    columns
      .filter(
        ({ name, type, useless }) =>
          (name === label) === areLabels && (areLabels || (!useless && type !== "text" && type !== "date")),
      )
      .map(({ name }) => name);
  const columns = (areLabels: boolean): Goal[] => [
    ...nodeTypes.flatMap((nodes) =>
      [...(nodes.labels ? goalsIn(nodes.labels, areLabels) : []), ...goalsIn(nodes, areLabels)].map((target) => ({
        text: isTyped ? `${target} of ${nodes.name}` : target,
        task: { target, ...(isTyped && { nodeType: nodes.name }) },
      })),
    ),
    ...relations.flatMap(({ src, name, dst, added, time, ...table }) =>
      (added ? [] : goalsIn(table, areLabels))
        .filter((target) => target !== time && target.toLowerCase() !== "split")
        .map((target) => ({
          text: `${target} of ${name === "edge" ? "edges" : name}`,
          task: { target, relation: [src, name, dst] },
        })),
    ),
  ];
  const links = (molecules ? [] : relations.filter(({ added, reference }) => !added && !reference)).map(
    ({ src, name, dst }): Goal => ({
      text: name === "edge" ? "New links" : `New links: ${src} → ${name} → ${dst}`,
      task: { kind: "link-prediction", relation: [src, name, dst] },
    }),
  );
  return [...columns(true), ...links, ...columns(false)];
}

/** A preset that names no task is for a graph. */
function suits({ spec }: Preset, data: string, { tasks }: Kinds): boolean {
  return spec.model !== undefined && (tasks.find(({ name }) => name === spec.task?.kind)?.data ?? "graph") === data;
}

export function TrainForm({ dataset, report }: { dataset: string; report: DatasetReport }): JSX.Element {
  const kinds = useResource<Kinds>("/v1/kinds").value;
  const data = report.molecules ? "molecules" : "graph";
  const presets =
    useResource<Page<Preset>>("/v1/presets").value?.items.filter((one) => kinds && suits(one, data, kinds)) ?? [];
  const models = kinds?.models.filter((one) => one.data.includes(data)) ?? [];
  const goals = useMemo(() => goalsOf(report), [report]);
  const [goal, setGoal] = useState("0");
  const [preset, setPreset] = useState("");
  const [architecture, setArchitecture] = useState("");
  const [epochs, setEpochs] = useState("");
  const [name, setName] = useState("");
  const [more, setMore] = useState("");

  function call(): Call | Error {
    const others = parseObject(more, MORE);
    if (others instanceof Error) return others;
    const { task, model, stop } = others as Partial<TrainRequest>;
    const json = {
      dataset,
      ...(name && { name }),
      ...(preset && { preset }),
      ...others,
      // A forecast makes its own target.
      task: task?.forecast ? task : { ...goals[Number(goal)]?.task, ...task },
      ...(architecture && { model: { kind: architecture, ...model } }),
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
      <ChoiceField
        label="Architecture"
        value={architecture}
        onChange={setArchitecture}
        choices={[["", "Automatic"], ...models.map((one): [string, string] => [one.name, one.name])]}
        hint={models.find((one) => one.name === architecture)?.summary}
      />
      <div class="fields">
        <TextField label="Most epochs" kind="count" value={epochs} onChange={setEpochs} placeholder="Automatic" />
        <TextField label="Model name" value={name} onChange={setName} placeholder="The dataset's" />
      </div>
      <details>
        <summary>More options</summary>
        <LinesField label={MORE} value={more} onChange={setMore} placeholder='{"model": {"layers": 3}, "seed": 0}' />
      </details>
    </ActionForm>
  );
}
