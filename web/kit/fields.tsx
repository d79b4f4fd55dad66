// The controls of forms and toolbars.

import type { InputHTMLAttributes, SelectHTMLAttributes, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type TextBoxProps = Pick<
  InputHTMLAttributes<HTMLInputElement>,
  "id" | "class" | "placeholder" | "disabled" | "inputMode" | "aria-label"
> & {
  value: string;
  onCommit(text: string): void;
};

/** Gives its text on Enter, or when it is left. What is being typed outlasts a render, unless `value` has changed. */
export function TextBox({ value, onCommit, ...rest }: TextBoxProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    (input.current as HTMLInputElement).value = value;
  }, [value]);
  return <input ref={input} onChange={({ currentTarget }) => onCommit(currentTarget.value.trim())} {...rest} />;
}

type TextFieldProps = Pick<InputHTMLAttributes<HTMLInputElement>, "required" | "maxLength" | "placeholder"> & {
  label: string;
  value: string | undefined;
  onInput(text: string): void;
};

/** A labelled box that gives its text as it is typed. */
export function TextField({ label, onInput, ...rest }: TextFieldProps): VNode {
  return (
    <label class="field">
      {label}
      <input onInput={({ currentTarget }) => onInput(currentTarget.value)} {...rest} />
    </label>
  );
}

type SelectProps = Pick<SelectHTMLAttributes<HTMLSelectElement>, "id" | "disabled" | "aria-label"> & {
  value: string | number | undefined;
  /** Titles by value. An object would put the values that are numbers first. */
  choices: Record<string, string> | [value: string | number, title: string][];
  onChange(value: string): void;
};

export function Select({ value = "", choices, onChange, ...rest }: SelectProps): VNode {
  return (
    <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)} {...rest}>
      {(Array.isArray(choices) ? choices : Object.entries(choices)).map(([choice, title]) => (
        <option key={choice} value={choice}>
          {title}
        </option>
      ))}
    </select>
  );
}
