import type { VNode } from "preact";
import type { Loss } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { Dialog } from "./dialog.tsx";
import { useLoad } from "./load.ts";
import { Loaded } from "./states.tsx";

interface Props {
  title: string;
  verb: string;
  count(signal: AbortSignal): Promise<Loss>;
  /** What happens, given the rows that go as words. */
  describe(rows: string): string;
  onSubmit(): Promise<unknown>;
  onClose(): void;
}

/** Asks before rows are taken away, and says how many there are now and how many could never come back. */
export function LossDialog({ title, verb, count, describe, onSubmit, onClose }: Props): VNode {
  const loading = useLoad(count, title);
  const submit = (): Promise<unknown> =>
    loading.data ? onSubmit() : Promise.reject(new Error("The rows are still being counted."));
  return (
    <Dialog title={title} verb={verb} isDestructive onSubmit={submit} onClose={onClose}>
      <Loaded from={loading}>
        {({ rowCount, lostRowCount, appendedRowCount }) => (
          <p>
            {describe(counted(rowCount, "row"))}{" "}
            {lostRowCount + appendedRowCount > 0 ? (
              <strong>
                {counted(lostRowCount + appendedRowCount, "row")} will be gone for good, because no file is left to read
                again.
              </strong>
            ) : (
              "The files themselves stay, and Retry brings the rows back."
            )}
          </p>
        )}
      </Loaded>
    </Dialog>
  );
}
