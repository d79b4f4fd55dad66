// Loaded ahead, so that the first file does not wait for it.
import "../storage/segments/writer.ts";

export { answer as default } from "./calls.ts";
