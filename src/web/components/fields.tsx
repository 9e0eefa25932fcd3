import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  hint?: string;
  placeholder?: string;
}

function Labelled({ id, label, hint, children }: Props & { id: string; children: JSX.Element }): JSX.Element {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

function useControl({ value, onChange, hint }: Props) {
  const id = useId();
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value);
  return { id, value, onInput, "aria-describedby": hint && `${id}-hint` };
}

export function TextField(props: Props & { kind?: "count" | "secret" }): JSX.Element {
  const control = { ...useControl(props), placeholder: props.placeholder, autocomplete: "off" };
  const inputs = {
    text: <input {...control} type="text" />,
    count: <input {...control} type="number" min={1} />,
    secret: <input {...control} type="password" required />,
  };
  return (
    <Labelled {...props} id={control.id}>
      {inputs[props.kind ?? "text"]}
    </Labelled>
  );
}

export function LinesField(props: Props): JSX.Element {
  const control = useControl(props);
  return (
    <Labelled {...props} id={control.id}>
      <textarea {...control} placeholder={props.placeholder} rows={3} spellcheck={false} />
    </Labelled>
  );
}

export function ChoiceField(props: Props & { choices: [value: string, text: string][] }): JSX.Element {
  const control = useControl(props);
  return (
    <Labelled {...props} id={control.id}>
      <select {...control}>
        {props.choices.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function CheckField(props: { label: string; value: boolean; onChange(value: boolean): void }): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" checked={props.value} onChange={(event) => props.onChange(event.currentTarget.checked)} />
      {props.label}
    </label>
  );
}

/** Of a field that takes a JSON object, or nothing. */
export function parseObject(text: string, label: string): Record<string, unknown> | Error {
  try {
    const value = JSON.parse(text.trim() || "{}");
    if (value?.constructor === Object) return value;
    return new Error(`"${label}" must be a JSON object, in braces.`);
  } catch (error) {
    return new Error(`"${label}" is not valid JSON: ${(error as Error).message}.`);
  }
}
