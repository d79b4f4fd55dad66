// Lets one thread call the methods of an object that lives in another. Arguments and results are plain data.
import type { MessagePort, Worker } from "node:worker_threads";
import { type Outcome, outcomeOf, resultOf } from "./outcome.ts";

type Port = MessagePort | Worker;

export type Remote<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

type Message = { id: number; name: string; args: unknown[] } | { id: number; outcome: Outcome };

/** Answers the other side's calls with `own`, and gives the other side's methods. */
export function connect<Theirs>(port: Port, own: object): Remote<Theirs> {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let count = 0;
  port.on("message", async (message: Message) => {
    const { id } = message;
    if ("outcome" in message) {
      waiting.get(id)?.(message.outcome);
      waiting.delete(id);
    } else {
      port.postMessage({ id, outcome: await outcomeOf(() => Reflect.get(own, message.name).apply(own, message.args)) });
    }
  });
  const call = async (name: string | symbol, args: unknown[]): Promise<unknown> => {
    const answer = new Promise<Outcome>((resolve) => waiting.set(count, resolve));
    port.postMessage({ id: count++, name, args });
    return resultOf(await answer, (error) => error);
  };
  return new Proxy({} as Remote<Theirs>, {
    get:
      (_, name) =>
      (...args: unknown[]) =>
        call(name, args),
  });
}
