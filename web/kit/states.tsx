import type { ComponentChildren, VNode } from "preact";
import { ApiError, Unreachable } from "../http/client.ts";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";
import type { Loading } from "./load.ts";
import { sentence } from "./text.tsx";

export function Spinner({ children = "Loading…" }: { children?: ComponentChildren }): VNode {
  return (
    <div class="spinner" role="status">
      <Icon name="busy" />
      {children}
    </div>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ error, onRetry }: { error?: Error; onRetry?: () => void }): VNode | null {
  if (!error) return null;
  return (
    <div class="failure" role="alert">
      <Icon name="failed" />
      <p>{sentence(error.message)}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}

interface LoadedProps<Data> {
  from: Loading<Data>;
  /** Shown when the server has no such thing. */
  missing?: VNode;
  children: (data: Data) => ComponentChildren;
}

/** The data once it is there. A refresh that fails is shown above what was loaded before, unless the banner says it. */
export function Loaded<Data>({ from: { data, error, refresh }, missing, children }: LoadedProps<Data>): VNode {
  if (missing && error instanceof ApiError && error.status === 404) return missing;
  return (
    <>
      {!(error instanceof Unreachable && data !== undefined) && <Failure error={error} onRetry={refresh} />}
      {data === undefined ? !error && <Spinner /> : children(data)}
    </>
  );
}
