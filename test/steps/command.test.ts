import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { runCommand } from "../../jobs/input/command.ts";
import { UserError } from "../../table/errors.ts";

const cwd = mkdtempSync(join(tmpdir(), "tabledrop-command-"));
const input = join(cwd, "a b; $(x).bin");
const output = join(cwd, "output");
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const node = (script: string, timeoutMs = 30_000) => ({ argv: [process.execPath, "-e", script], cwd, timeoutMs });

test("the program gets the path as it is, and its output is saved", async () => {
  await runCommand(node("process.stdout.write(process.argv[1] + 'x'.repeat(3e6))"), input, output);
  expect(readFileSync(output, "utf8") === input + "x".repeat(3e6)).toBe(true);
});

test.each([
  {
    command: node("console.error('.'.repeat(1e5), 'no such ' + 'channel'); process.exitCode = 3"),
    want: /exited with code 3[\s\S]*no such channel$/,
  },
  { command: node("process.kill(process.pid, 'SIGKILL')"), want: /was ended by SIGKILL|exited with code 1/ },
  { command: node("setInterval(() => {}, 1000)", 200), want: /did not finish in 0.2 s/ },
  { command: node("setInterval(() => console.log('x'.repeat(1e5)))"), want: /printed more than 1,000,000 bytes/ },
  { command: { ...node(""), argv: ["./missing-program"] }, want: /there is no such program|exited with code 1/ },
])("fails with $want", async ({ command, want }) => {
  const error = await runCommand(command, input, output, undefined, 1e6).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(want);
  expect(error.message.length).toBeLessThan(5000);
});

test("stopping it stops what it started", async () => {
  const portFile = join(cwd, "port");
  const server = `const s = net.createServer((c) => c.destroy()).listen(0, "127.0.0.1", () => {
    fs.writeFileSync("p", String(s.address().port)); fs.renameSync("p", "port"); })`;
  const script = `child_process.spawn(process.execPath, ["-e", ${JSON.stringify(server)}], { stdio: "inherit" })`;
  const answers = () =>
    new Promise((resolve) => {
      const socket = connect(Number(readFileSync(portFile, "utf8")), "127.0.0.1");
      socket.on("connect", () => resolve(true)).on("error", () => resolve(false));
    });
  const controller = new AbortController();
  const running = runCommand(node(script), input, output, controller.signal);
  await vi.waitUntil(() => existsSync(portFile), 20_000);
  expect(await answers()).toBe(true);
  controller.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  await expect.poll(answers, { timeout: 20_000 }).toBe(false);
});
