import { answering } from "../../runtime/answering.ts";
import { writeRows } from "./write-rows.ts";

export default answering(writeRows);
