import { answering } from "../../runtime/thread-entry.ts";
import { writeRows } from "./write-rows.ts";

export default answering(writeRows);
