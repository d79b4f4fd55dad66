import type { VNode } from "preact";
import type { Status } from "../../table/test-result.ts";

const TONES: Partial<Record<Status["statusType"], string>> = {
  PASSED: "good",
  FAILED: "bad",
  ERRORED: "warn",
  TERMINATED: "warn",
  TIMED_OUT: "warn",
  RUNNING: "accent",
  LOOPING: "accent",
};

/** "Timed out" for TIMED_OUT. */
export function titleOf(statusType: string): string {
  return statusType[0] + statusType.slice(1).toLowerCase().replace("_", " ");
}

export function StatusBadge({ status: { statusType, statusName } }: { status: Status }): VNode {
  const title = (statusType === "CUSTOM" && statusName) || titleOf(statusType);
  return (
    <span class={`badge ${TONES[statusType] ?? ""}`} title={statusName}>
      {title}
    </span>
  );
}
