import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

const TICK_MS = 5000;
const UNITS = [
  ["days", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
] as const;

/** A count that rises every `milliseconds` while the page is in sight. */
export function useTicks(milliseconds: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  return ticks;
}

/** How many milliseconds ago `time` was. The view is drawn again as that grows. */
export function useAge(time: string): number {
  useTicks(TICK_MS);
  return Date.now() - Date.parse(time);
}

/** "3 min ago", kept up to date. */
export function Age({ time }: { time: string }): VNode {
  const age = useAge(time);
  const [unit, length] = UNITS.find(([name, each]) => age >= (name === "min" ? each : 2 * each)) ?? [];
  return (
    <time dateTime={time} title={time}>
      {length ? `${Math.floor(age / length)} ${unit} ago` : "just now"}
    </time>
  );
}
