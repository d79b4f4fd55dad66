import type { ButtonHTMLAttributes, VNode } from "preact";
import { mayChange } from "../http/client.ts";
import { Icon, type IconName } from "./icon.tsx";

type Props = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon"> & {
  icon?: IconName;
  kind?: "primary" | "danger" | "quiet";
  /** Names a button that shows only its icon. */
  label?: string;
  isBusy?: boolean;
  /** It changes what is stored, so a key that only reads does not see it. */
  changes?: boolean;
};

export function Button({ icon, kind, label, isBusy, changes, children, ...rest }: Props): VNode | null {
  if (!mayChange.use() && changes) return null;
  const shown = isBusy ? "busy" : icon;
  const classes = `button ${kind ?? ""} ${children ? "" : "square"}`;
  return (
    <button type="button" class={classes} aria-label={label} title={label} aria-busy={isBusy} {...rest}>
      {shown && <Icon name={shown} />}
      {children}
    </button>
  );
}
