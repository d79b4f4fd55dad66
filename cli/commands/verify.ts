import type { Command } from "commander";
import { verifyStore } from "../../service/store/verify.ts";
import { checking } from "../checking.ts";

export function define(command: Command): void {
  command
    .description("Check the catalog and each file's checksum, and name what is damaged. It works beside `serve`.")
    .action(() => checking(command, verifyStore, (amount) => `Checked ${amount}.`));
}
