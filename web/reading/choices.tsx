import type { VNode } from "preact";
import { mayChange } from "../http/client.ts";
import { href, type Params } from "../kit/route.ts";
import { type Choice, choicesOf, type Doubt } from "./doubts.ts";
import { Draft, draftParams } from "./draft.ts";

/** A doubt's readings as buttons. Each is a link to the run's page, which shows what the choice would make of the file. */
export function Choices({
  runId,
  doubt,
  draft = new Draft({}),
}: {
  runId: string;
  doubt: Doubt;
  draft?: Draft;
}): VNode | null {
  const choices = choicesOf(doubt, draft.all);
  if (!mayChange.use() || choices.length === 0) return null;
  const paramsOf = ({ options = {}, part, control }: Choice): Params => ({
    ...draftParams(draft.with(options, part)),
    part,
    focus: control ?? "result",
  });
  return (
    <div class="chips choices">
      {choices.map((choice) => (
        <a key={choice.title} class="button" href={href(["runs", runId], paramsOf(choice))}>
          {choice.title}
        </a>
      ))}
    </div>
  );
}
