import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { having } from "../support/needs.ts";

const analyze = (...args: string[]) => spawnSync("systemd-analyze", args, { encoding: "utf8" });

test.runIf(having("systemd-analyze on the PATH", analyze("--version").status === 0))("systemd accepts the unit", () => {
  const { status, stderr } = analyze("verify", "examples/service/tabledrop.service");
  // A key or a value that it does not know is only a warning.
  expect([status, stderr.split("\n").filter((line) => line.includes("tabledrop"))]).toEqual([0, []]);
});
