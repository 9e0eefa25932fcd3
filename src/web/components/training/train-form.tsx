import "../../styles/training.css";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Job } from "../../../spec/job-reply.js";
import type { DatasetReport } from "../../../spec/report.js";
import { ActionForm } from "../action-form.js";
import { ChoiceField } from "../fields.js";
import { Problem } from "../problem.js";
import { firstDraft, forecastTask } from "./forecast-draft.js";
import { ForecastFields } from "./forecast-fields.js";
import { forecastSources } from "./forecast-sources.js";
import { goalsOf } from "./goals.js";
import { GOAL_SETTINGS, jobRequest, LABELS, NO_SETTINGS, type Settings } from "./job-request.js";
import { ModelFields } from "./model-fields.js";
import { RunFields } from "./run-fields.js";
import { sentenceOf } from "./sentence.js";
import { TimeFields } from "./time-fields.js";
import { useChoices } from "./use-choices.js";

interface Props {
  dataset: string;
  report: DatasetReport;
}

function DatasetForm({ dataset, report }: Props): JSX.Element {
  const goals = useMemo(() => goalsOf(report), [dataset]);
  const sources = useMemo(() => forecastSources(report), [dataset]);
  const [place, setPlace] = useState(goals[0]?.isUsual ? "0" : "");
  const [draft, setDraft] = useState(sources.map(firstDraft).at(0));
  const [settings, setSettings] = useState(NO_SETTINGS);
  const [submitted, setSubmitted] = useState<string>();
  const change = (changes: Partial<Settings>): void => setSettings((old) => ({ ...old, ...changes }));

  const goal = place ? goals[Number(place)] : undefined;
  const forecast = goal && !goal.task ? draft : undefined;
  const task = forecast ? forecastTask(forecast) : goal?.task;
  const request = task instanceof Error ? task : jobRequest(dataset, task, settings);
  const { value: choices, failure } = useChoices(request);
  const asked = JSON.stringify(request);
  const isCurrent = !(request instanceof Error) && !failure;
  // Once the request has been sent, the form itself shows the refusal.
  const objection = request instanceof Error || submitted === asked ? undefined : (failure ?? choices?.refusal);

  return (
    <ActionForm<Job>
      call={request instanceof Error ? request : { method: "POST", path: "/v1/jobs", json: request }}
      label="Start training"
      busyLabel="Starting…"
      labels={forecast ? { ...LABELS, "/task/nodeType": "For each of" } : LABELS}
      onSubmit={() => setSubmitted(asked)}
      onReply={({ id }) => location.assign(`#/jobs/${id}`)}
    >
      <ChoiceField
        label="What to predict"
        value={place}
        onChange={(chosen) => {
          setPlace(chosen);
          change(GOAL_SETTINGS);
        }}
        choices={[["", "Choose…"], ...goals.map(({ text }, i): [string, string] => [`${i}`, text])]}
      />
      {forecast && <ForecastFields sources={sources} draft={forecast} onChange={setDraft} />}
      <p class="goal-sentence" aria-live="polite">
        {isCurrent && choices?.task && sentenceOf(choices.task, report.molecules !== undefined)}
      </p>
      <Problem failure={objection} labels={LABELS} />
      {goal?.task && (
        <TimeFields settings={settings} onChange={change} choices={choices} hasTarget={"target" in goal.task} />
      )}
      <ModelFields settings={settings} onChange={change} choices={choices} />
      <RunFields settings={settings} onChange={change} />
    </ActionForm>
  );
}

/** Each dataset gets a fresh form. */
export const TrainForm = (props: Props): JSX.Element => <DatasetForm key={props.dataset} {...props} />;
