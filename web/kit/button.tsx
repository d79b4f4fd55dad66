import type { ButtonHTMLAttributes, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

type Props = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon"> & {
  icon?: IconName;
  kind?: "primary" | "danger" | "quiet";
  /** Names a button that shows only its icon. */
  label?: string;
  isBusy?: boolean;
};

export function Button({ icon, kind, label, isBusy, children, ...rest }: Props): VNode {
  const shown = isBusy ? "busy" : icon;
  const classes = `button ${kind ?? ""} ${children ? "" : "square"}`;
  return (
    <button type="button" class={classes} aria-label={label} title={label} aria-busy={isBusy} {...rest}>
      {shown && <Icon name={shown} />}
      {children}
    </button>
  );
}
