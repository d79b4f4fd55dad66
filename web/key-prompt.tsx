import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { tryKey } from "./http/client.ts";
import { Button } from "./kit/button.tsx";
import { Icon } from "./kit/icon.tsx";
import { useAction } from "./kit/load.ts";
import { useTitle } from "./kit/route.ts";
import { Failure } from "./kit/states.tsx";

export function KeyPrompt(): VNode {
  const input = useRef<HTMLInputElement>(null);
  const action = useAction();
  useTitle("API key");
  useLayoutEffect(() => input.current?.focus(), []);
  function submit(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    action.run(() => tryKey(String(form.get("key")).trim(), form.has("remember")));
  }
  return (
    <form class="card key-prompt" onSubmit={submit}>
      <Icon name="key" />
      <h1>This server needs its API key</h1>
      <p class="muted">
        Ask whoever runs it. The key is the server's <code>TABLEDROP_API_KEY</code>, or its{" "}
        <code>TABLEDROP_READ_KEY</code> to only read.
      </p>
      <label class="field">
        API key
        <input ref={input} name="key" type="password" required autocomplete="current-password" />
      </label>
      <label class="choice">
        <input name="remember" type="checkbox" />
        Remember it on this computer
      </label>
      <Failure error={action.error} />
      <Button type="submit" kind="primary" isBusy={action.isBusy}>
        Continue
      </Button>
    </form>
  );
}
