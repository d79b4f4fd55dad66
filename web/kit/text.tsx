import type { VNode } from "preact";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY_AND_CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** A name of only spaces or unseen signs would leave nothing to read or to click. */
export function shownName(name: string): string {
  return /^[\s\p{C}]*$/u.test(name) ? "(blank name)" : name;
}

/** A message that begins with its place, as `line 4, column "volts"`, made to begin a sentence. */
export function sentence(message: string): string {
  return message.replace(/^(line|column) /, (word) => word[0].toUpperCase() + word.slice(1));
}

/** When something happened, by the reader's clock. */
export function When({ time }: { time: string }): VNode {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={time} title={time}>
      {(isToday ? CLOCK : DAY_AND_CLOCK).format(date)}
    </time>
  );
}
