import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Explanation } from "../../../spec/explanation.js";
import type { Model } from "../../../spec/model-reply.js";
import { versioned } from "../../wording.js";
import { ActionForm } from "../action-form.js";
import { CheckField, ChoiceField, TextField } from "../fields.js";
import { useAnswerFields } from "./answer-fields.js";
import { NO_DATASET } from "./dataset-field.js";
import { Explanations } from "./explanations.js";
import { ITEM_LABELS, ItemsField } from "./items-field.js";
import { modelPath } from "./model-path.js";
import { Predictions } from "./predictions.js";
import { type Question, questionCall, questionsFor, type Task, trimUnknown } from "./questions.js";
import { useExamples } from "./use-examples.js";

/** Ethanol and aspirin. */
const EXAMPLE_SMILES = ["CCO", "CC(=O)Oc1ccccc1C(=O)O"];

interface Props {
  model: Model;
  task: Task;
  /** In place of the model's. */
  dataset?: string;
  /** The one that made the model, if it is still kept. */
  job?: string;
}

type Reply = Partial<Record<"predictions" | "explanations", Explanation[]>>;

export function PredictForm({ model, task, dataset, job }: Props): JSX.Element {
  const questions = questionsFor(task);
  const [question, setQuestion] = useState(!model.job && task.inputs.includes("smiles") ? "smiles" : questions[0][0]);
  const [typed, setTyped] = useState<Partial<Record<Question, string>>>({});
  const [cells, setCells] = useState<Record<string, string>>({});
  const [file, setFile] = useState<File>();
  const [explains, setExplains] = useState(false);
  const [reply, setReply] = useState<Reply>({});
  const [retries, setRetries] = useState(0);
  const holder = useRef<HTMLDivElement>(null);
  const { fields, options, labels } = useAnswerFields(model, question);
  useEffect(() => {
    if (retries > 0) holder.current?.querySelector("form")?.requestSubmit();
  }, [retries]);

  const arePairs = question === "pairs" || question === "edges";
  const examples = useExamples(job).map((row) => (arePairs ? row.join(", ") : row[0]));
  const text = typed[question] ?? (question === "smiles" ? EXAMPLE_SMILES : examples).join("\n");
  const setText = (value: string): void => setTyped((before) => ({ ...before, [question]: value }));
  const lacksDataset = question !== "smiles" && question !== "file" && !dataset && !model.dataset;
  const asked = { question, text, file, cells, explains, options: { ...options, dataset } };
  const columns = question === "edges" ? (model.spec.features?.edgeColumns ?? []) : [];
  const answers = reply.predictions ?? reply.explanations;

  function show(received: Reply): void {
    const trimmed = trimUnknown(text, received.predictions ?? received.explanations ?? []);
    if (trimmed === text) {
      setReply(received);
      return;
    }
    setText(trimmed);
    setRetries(retries + 1);
  }

  return (
    <>
      <div class="halves" ref={holder}>
        <ActionForm<Reply>
          call={lacksDataset ? NO_DATASET : questionCall(modelPath(model), task, asked)}
          label="Predict"
          busyLabel="Predicting…"
          labels={{ ...labels, ...ITEM_LABELS, "/dataset": "Dataset" }}
          onSubmit={() => setReply({})}
          onReply={show}
        >
          {questions.length > 1 && (
            <ChoiceField
              label="Ask for"
              value={question}
              onChange={(value) => setQuestion(value as Question)}
              choices={questions}
            />
          )}
          <ItemsField question={question} text={text} file={file} onText={setText} onFile={setFile} />
          {columns.length > 0 && (
            <div class="fields">
              {columns.map((column) => (
                <TextField
                  key={column}
                  label={column}
                  value={Object.hasOwn(cells, column) ? cells[column] : ""}
                  onChange={(value) => setCells({ ...cells, [column]: value })}
                />
              ))}
            </div>
          )}
          {fields}
          <CheckField label="Explain each answer" value={explains} onChange={setExplains} />
        </ActionForm>
        <div aria-live="polite">
          {answers ? (
            <Predictions predictions={answers} />
          ) : (
            <p class="quiet awaited">The answers of {versioned(model)} appear here.</p>
          )}
        </div>
      </div>
      {reply.explanations && <Explanations explanations={reply.explanations} task={model.spec.task} />}
    </>
  );
}
