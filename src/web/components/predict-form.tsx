import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Kinds } from "../../spec/kinds-reply.js";
import type { Model } from "../../spec/model-reply.js";
import type { Prediction } from "../../spec/prediction.js";
import type { Call } from "../curl.js";
import { firstLines } from "../server.js";
import { useResource } from "../use-resource.js";
import { versioned } from "../wording.js";
import { ActionForm } from "./action-form.js";
import { DropZone } from "./drop-zone.js";
import { ChoiceField, LinesField } from "./fields.js";
import { Predictions } from "./predictions.js";

const EXAMPLES = 3;
const PARTNERS = 5;
/** Ethanol and aspirin. */
const EXAMPLE_SMILES = ["CCO", "CC(=O)Oc1ccccc1C(=O)O"];

type Question = [question: string, text: string];

/** What a model can be asked, by what the server says of its task. */
function questionsFor({ inputs, data, supports }: Kinds["tasks"][number]): Question[] {
  if (inputs.includes("edges")) return [["edges", "Edges"]];
  const questions: Question[] = [
    supports.topK
      ? ["partners", "The likeliest new links of nodes"]
      : ["nodes", data === "molecules" ? "Molecules of the dataset" : "Nodes"],
  ];
  if (inputs.includes("pairs")) questions.push(["pairs", "The scores of pairs"]);
  if (inputs.includes("smiles")) questions.push(["smiles", "Molecules as SMILES"]);
  if (inputs.includes("molecules")) questions.push(["file", "Molecules in a file"]);
  return questions;
}

/** A few rows of a job's split, as [id] or [src, dst]: held-out ones if its first lines have any. */
async function examplesFrom(job: string): Promise<string[][]> {
  const [header, ...lines] = (await firstLines(`/v1/jobs/${job}/split`))
    .filter((line) => !line.includes('"'))
    .map((line) => line.split(","));
  const heldOut = lines.filter((cells) => cells[header.indexOf("split")] === "test");
  const rows = (heldOut.length > 0 ? heldOut : lines).map((cells) => cells.slice(0, header[0] === "id" ? 1 : 2));
  return [...new Map(rows.map((row) => [row[0], row])).values()].slice(0, EXAMPLES);
}

interface Props {
  model: Model;
  /** The one that made the model, if it is still kept. */
  job?: string;
}

export function PredictForm({ model, job }: Props): JSX.Element | null {
  const task = useResource<Kinds>("/v1/kinds").value?.tasks.find(({ name }) => name === model.spec.task?.kind);
  return task ? <QuestionForm model={model} job={job} questions={questionsFor(task)} /> : null;
}

function QuestionForm({ model, job, questions }: Props & { questions: Question[] }): JSX.Element {
  const [question, setQuestion] = useState(questions[0][0]);
  const [examples, setExamples] = useState<string[][]>([]);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [cells, setCells] = useState("");
  const [file, setFile] = useState<File>();
  const [predictions, setPredictions] = useState<Prediction[]>();
  useEffect(() => {
    if (job) examplesFrom(job).then(setExamples, () => setExamples([]));
  }, [job]);
  const arePairs = question === "pairs" || question === "edges";
  const areSmiles = question === "smiles";
  const offered = areSmiles ? EXAMPLE_SMILES : examples.map((row) => (arePairs ? row.join(", ") : row[0]));
  const text = typed[question] ?? offered.join("\n");

  function call(): Call | Error {
    const post = {
      method: "POST",
      path: `/v1/models/${encodeURIComponent(model.name)}@${model.version}/predict`,
    } as const;
    if (question === "file")
      return file ? { ...post, parts: [["molecules", file]] } : new Error("Drop or choose a file first.");
    const lines = text.split("\n").filter((line) => line.trim());
    if (lines.length === 0) return new Error(`Enter at least one ${areSmiles ? "SMILES" : "id"}.`);
    if (areSmiles) return { ...post, json: { smiles: lines.map((line) => line.trim()) } };
    if (!arePairs) return { ...post, json: { nodes: lines, ...(question === "partners" && { topK: PARTNERS }) } };
    const pairs = lines.map((line) => line.split(line.includes("\t") ? "\t" : ",").map((id) => id.trim()));
    const odd = pairs.findIndex((pair) => pair.length !== 2);
    if (odd >= 0) return new Error(`"${lines[odd]}" is not a pair. Write two ids with a comma between them.`);
    if (question === "pairs") return { ...post, json: { pairs } };
    try {
      const values = JSON.parse(cells.trim() || "{}");
      return { ...post, json: { edges: pairs.map(([src, dst]) => ({ src, dst, values })) } };
    } catch (error) {
      return new Error(`The edges' columns are not JSON: ${(error as Error).message}`);
    }
  }

  return (
    <div class="halves">
      <ActionForm<{ predictions: Prediction[] }>
        call={call()}
        label="Predict"
        busyLabel="Predicting…"
        onReply={(reply) => setPredictions(reply.predictions)}
      >
        {questions.length > 1 && (
          <ChoiceField label="Ask for" value={question} onChange={setQuestion} choices={questions} />
        )}
        {question === "file" ? (
          <DropZone
            label={file?.name ?? "Drop a file here, or choose one"}
            hint="A table of SMILES, .smi, SDF or XYZ"
            onFiles={([first]) => setFile(first)}
          />
        ) : (
          <LinesField
            label={arePairs ? "Pairs" : areSmiles ? "SMILES" : "Ids"}
            hint={
              arePairs
                ? "A source and a destination on each line, with a comma or a tab between"
                : `One on each line${areSmiles ? "" : ", as in your data"}`
            }
            value={text}
            onChange={(value) => setTyped({ ...typed, [question]: value })}
          />
        )}
        {question === "edges" && (
          <LinesField label="Their columns, as JSON" value={cells} onChange={setCells} placeholder='{"amount": 950}' />
        )}
      </ActionForm>
      <div aria-live="polite">
        {predictions ? (
          <Predictions predictions={predictions} />
        ) : (
          <p class="quiet awaited">The answers of {versioned(model)} appear here.</p>
        )}
      </div>
    </div>
  );
}
