import type { VNode } from "preact";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5";
const TRAY = "M2.5 10.5v2a1 1 0 0 0 1 1h9a1 1 0 0 0 1-1v-2";

const PATHS = {
  activity: "M1.5 8h3l2-5 3 10 2-5h3",
  table: "M2 3h12v10H2zM2 6.5h12M6 6.5V13",
  dataset: "M8 2 14 5 8 8 2 5zM2 8l6 3 6-3M2 11l6 3 6-3",
  dashboard: "M2.5 2.5h4.5v6H2.5zM9 2.5h4.5v3H9zM9 7.5h4.5v6H9zM2.5 10.5h4.5v3H2.5z",
  result: "M6 2h4M6.75 2v4L3 12.5a1 1 0 0 0 .9 1.5h8.2a1 1 0 0 0 .9-1.5L9.25 6V2M4.5 10h7",
  sql: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
  plot: "M2 2v12h12M4.5 10.5 7 6.5l2.5 2.5L13.5 4",
  upload: `${TRAY}M8 10.5v-8M5 5.5l3-3 3 3`,
  download: `${TRAY}M8 2.5v8M5 7.5l3 3 3-3`,
  folder: "M2 3.5h4l1.5 2H14v7H2z",
  ok: `${CIRCLE}M5.5 8.2l1.8 1.8 3.2-3.8`,
  failed: `${CIRCLE}M6 6l4 4M10 6l-4 4`,
  waiting: `${CIRCLE}M8 4.5V8l2.2 1.5`,
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  warning: "M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1",
  busy: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  retry: "M13.5 2.5V6H10M13.2 6A5.5 5.5 0 1 0 13.3 9.5",
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  pin: "M5.5 2h5M6.5 2v4L4 9.5h8L9.5 6V2M8 9.5V14",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3 14 14",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
  key: "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6M7.2 8.8 13.5 2.5M11.5 4.5l2 2",
  sun: "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6M8 1.2v1.3M8 13.5v1.3M1.2 8h1.3M13.5 8h1.3M3.2 3.2l.9.9M11.9 11.9l.9.9M3.2 12.8l.9-.9M11.9 4.1l.9-.9",
  moon: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7",
  play: "M4.5 3v10l8-5z",
  check: "m4 8.5 2.7 2.7L12 5",
  close: "m4 4 8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  down: "m4.5 6.5 3.5 3.5 3.5-3.5",
  ascending: "M8 13V3M4.5 6.5 8 3l3.5 3.5",
  descending: "M8 3v10M4.5 9.5 8 13l3.5-3.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
