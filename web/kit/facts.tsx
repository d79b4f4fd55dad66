import { type ComponentChildren, Fragment, type VNode } from "preact";

/** Names and their values. One with no value is left out. */
export function FactList({ facts }: { facts: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="fact-list">
      {facts
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** With no config there is only the default routine, and its name would tell the reader nothing. */
export function RoutineFact({ name }: { name: string }): VNode | null {
  return name === "default" ? null : <span>Routine {name}</span>;
}
