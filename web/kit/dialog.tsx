import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.tsx";
import { useAction } from "./load.ts";
import { Failure } from "./states.tsx";

interface Props {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  isDestructive?: boolean;
  /** The dialog closes when this succeeds, and shows why if it fails. */
  onSubmit: (signal: AbortSignal) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal form. The browser keeps the focus inside it, and gives it back afterwards. */
export function Dialog({ title, verb, isDestructive, onSubmit, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  function submit(event: Event): void {
    event.preventDefault();
    action.run((signal) => onSubmit(signal).then(close));
  }
  function closed(): void {
    action.cancel();
    onClose();
  }
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={closed}>
      <form onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Failure error={action.error} />
        <footer>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" kind={isDestructive ? "danger" : "primary"} isBusy={action.isBusy}>
            {verb}
          </Button>
        </footer>
      </form>
    </dialog>
  );
}
