import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";

const GAP = 6;
const TALLEST = 420;

interface Props {
  label: ComponentChildren;
  icon?: IconName;
  isBusy?: boolean;
  children: (close: () => void) => ComponentChildren;
}

/** A button that opens a panel beside itself. The browser closes it on Escape, or a click elsewhere. */
export function Popover({ label, icon, isBusy, children }: Props): VNode {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    const element = panel.current;
    if (!isOpen || !element) return;
    const { left, top, bottom } = (element.previousElementSibling as Element).getBoundingClientRect();
    const opensUp = top > innerHeight * 0.6;
    Object.assign(element.style, {
      left: `${Math.max(GAP, Math.min(left, innerWidth - element.offsetWidth - 4 * GAP))}px`,
      top: opensUp ? "auto" : `${bottom + GAP}px`,
      bottom: opensUp ? `${innerHeight - top + GAP}px` : "auto",
      maxHeight: `${Math.min(TALLEST, (opensUp ? top : innerHeight - bottom) - 3 * GAP)}px`,
    });
    element.querySelector<HTMLElement>("input, select, button")?.focus();
  }, [isOpen]);
  return (
    <>
      <Button icon={icon} isBusy={isBusy} popoverTarget={id}>
        <span class="clipped">{label}</span>
        <Icon name="down" />
      </Button>
      <div id={id} ref={panel} class="popover" popover="auto" onToggle={(event) => setOpen(event.newState === "open")}>
        {isOpen && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
