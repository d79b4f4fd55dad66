import type { Command } from "commander";
import { backUpStore } from "../../service/store/backup.ts";
import { checking } from "../checking.ts";

export function define(command: Command): void {
  command
    .description("Copy the store as it is now, and check the copy. It works beside `serve`. Open the copy with --data.")
    .argument("<dir>", "a new or empty folder")
    .action((folder: string) =>
      checking(
        command,
        (service, options) => backUpStore(service, folder, options),
        (amount) => `Copied ${amount} to ${folder}.`,
      ),
    );
}
