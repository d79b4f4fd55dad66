// The forms behind the plot's menus.
import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { MOST_BINS, type Plot } from "../../table/plot.ts";
import type { Column } from "../../table/schema.ts";
import { Button } from "../kit/button.tsx";
import { setParams } from "../kit/route.ts";
import { METHOD_TITLES } from "./terms.ts";

const MOST_INTERVALS = 100_000;

const METHOD_NOTES: Record<Plot["method"], string> = {
  MAX_MIN: "Each interval's extremes. Keeps every spike.",
  ENTRY_EXIT: "Those, and each interval's first and last row.",
  LOSSY: "One row for each interval. Can miss a spike.",
};

export function DecimationForm({ plot }: { plot: Plot }): VNode {
  return (
    <div class="form">
      <fieldset>
        <legend>Decimation</legend>
        {Object.entries(METHOD_TITLES).map(([method, title]) => (
          <label key={method} class="choice">
            <input type="radio" name="method" checked={plot.method === method} onChange={() => setParams({ method })} />
            <span>
              {title} <code>{method}</code>
              <small>{METHOD_NOTES[method as Plot["method"]]}</small>
            </span>
          </label>
        ))}
      </fieldset>
      <label class="field">
        Intervals
        <input
          type="number"
          required
          min={1}
          max={MOST_INTERVALS}
          defaultValue={plot.intervals}
          onChange={({ currentTarget: input }) => input.reportValidity() && setParams({ intervals: input.value })}
        />
      </label>
    </div>
  );
}

interface LimitsProps {
  plot: Plot;
  /** Those that may hold a limit. */
  columns: readonly Column[];
  onDone: () => void;
}

export function LimitsForm({ plot, columns, onDone }: LimitsProps): VNode {
  const listId = useId();
  const isHistogram = plot.kind === "histogram";
  const accepted = isHistogram
    ? { list: listId, placeholder: "A number, or a column" }
    : ({ type: "number", step: "any" } as const);
  function submit(event: Event): void {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    setParams(Object.fromEntries([...fields].map(([name, value]) => [name, String(value).trim()])));
    onDone();
  }
  return (
    <form class="form" onSubmit={submit}>
      {(["low", "high"] as const).map((name) => (
        <label key={name} class="field">
          {name === "low" ? "Lower limit" : "Upper limit"}
          <input name={name} defaultValue={plot.limits?.[name]} {...accepted} />
        </label>
      ))}
      <datalist id={listId}>
        {columns.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {isHistogram && (
        <label class="field">
          About how many bins
          <input name="bins" type="number" min={1} max={MOST_BINS} placeholder="Automatic" defaultValue={plot.bins} />
        </label>
      )}
      <Button type="submit" kind="primary">
        Apply
      </Button>
    </form>
  );
}
