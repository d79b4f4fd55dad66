import type { InputHTMLAttributes, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Props = Pick<
  InputHTMLAttributes<HTMLInputElement>,
  "id" | "class" | "placeholder" | "disabled" | "inputMode" | "aria-label"
> & {
  value: string;
  onCommit(text: string): void;
};

/** Gives its text on Enter, or when it is left. What is being typed outlasts a render, unless `value` has changed. */
export function TextBox({ value, onCommit, ...rest }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    (input.current as HTMLInputElement).value = value;
  }, [value]);
  return <input ref={input} onChange={({ currentTarget }) => onCommit(currentTarget.value.trim())} {...rest} />;
}
