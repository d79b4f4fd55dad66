import type { VNode } from "preact";
import { outage, type Trouble } from "./http/connection.ts";
import { Icon } from "./kit/icon.tsx";
import { When } from "./kit/text.tsx";

const TITLES: Record<Trouble, string> = {
  down: "The server cannot be reached.",
  silent: "The server is not answering.",
  failing: "The server cannot read its store.",
};

export function OutageBanner(): VNode | null {
  const current = outage.use();
  if (!current) return null;
  return (
    <div class="outage" role="alert">
      <Icon name="warning" />
      <p>
        <strong>{TITLES[current.trouble]}</strong> What you see is from <When time={current.since} /> or before. The
        page goes on by itself when the server is back.
      </p>
    </div>
  );
}
