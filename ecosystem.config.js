// `pm2 start ecosystem.config.js` runs `tabledrop serve` and its workers, on the config or the defaults of the folder
// that you start it in. See docs/operations.md.
import { fileURLToPath } from "node:url";

const common = {
  script: fileURLToPath(new URL("dist/cli/main.js", import.meta.url)),
  cwd: process.cwd(),
  exec_mode: "fork",
  // pm2 would kill after 1.6 s. A worker gives its jobs 5 s to end.
  kill_timeout: 15_000,
  // By default pm2 signals a routine's programs too, which would cut off one that is about to finish.
  treekill: false,
  shutdown_with_message: process.platform === "win32",
  // Without this, pm2 gives up on a process that has failed a few times in a row.
  exp_backoff_restart_delay: 100,
  max_restarts: 1_000_000,
};

export const apps = [
  { ...common, name: "tabledrop-serve", args: "serve" },
  { ...common, name: "tabledrop-worker", args: "worker", instances: Number(process.env.TABLEDROP_WORKERS ?? 2) },
];
