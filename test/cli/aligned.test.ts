import { expect, test } from "vitest";
import { Alignment, shortened, WIDEST_CELL } from "../../cli/aligned.ts";

test("a huge cell beyond ASCII is laid out without being measured", () => {
  const huge = "温度".repeat(1_000_000);
  expect(new Alignment([{ title: "note" }], [[huge]]).widths).toEqual([WIDEST_CELL]);
  expect(shortened(huge, 7)).toBe("温度温…");
});
