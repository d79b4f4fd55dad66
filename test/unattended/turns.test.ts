import { expect, test } from "vitest";
import { Turns } from "../../worker/runs/turns.ts";

const CAPACITY = { small: 8, large: 2, slow: 4 };
const ROUTINES = new Map(
  Object.entries({
    a: { recipe: {} },
    b: { recipe: {} },
    c: { recipe: {} },
    command: { recipe: { command: {} } },
    sql: { recipe: { steps: [{ sql: {} }] } },
    run: { run: {}, recipe: {} },
  }),
);

/** `start` gives the routines of the runs that begin, when these have endless backlogs. */
function scheduler(batchRoom = undefined) {
  const turns = new Turns(batchRoom);
  const begun = [];
  const ready = (line, most) => Array.from({ length: most }, (_, id) => ({ ...line, id, urgent: 0 }));
  const start = (routines, large = 0) =>
    turns
      .choose(
        ROUTINES,
        CAPACITY,
        routines.map((routine) => ({ routine, large })),
        ready,
      )
      .map((run) => begun.push(turns.begin(ROUTINES.get(run.routine), run)) && run.routine);
  return { start, endOldest: () => begun.shift().end() };
}

test("a slow routine's backlog leaves the others their room, and each other slow one a job", () => {
  const { start } = scheduler();
  expect(start(["command"])).toHaveLength(4);
  expect(start(["command", "sql", "run"])).toEqual(["sql", "run"]);
  expect(start(["command", "sql", "a", "b"]).join("")).toBe("abababab");
  expect(start(["command", "a"], 1)).toEqual(["a", "a"]);
});

test.each([
  { routine: "run", large: 0 },
  { routine: "sql", large: 1 },
])("only a few heavy jobs go at a time: %j", ({ routine, large }) => {
  expect(scheduler().start([routine], large)).toHaveLength(2);
});

test("routines take turns at a pool that is too small for all", () => {
  const { start, endOldest } = scheduler();
  const order = start(["a", "b", "c"], 1);
  for (let round = 0; round < 4; round++) {
    endOldest();
    order.push(...start(["a", "b", "c"], 1));
  }
  expect(order.join("")).toBe("abcabc");
});

test("a routine that goes in batches has room of its own, and leaves the slow pool to the others", () => {
  const { start } = scheduler((routine) => (routine === ROUTINES.get("sql") ? 12 : 0));
  expect(start(["sql"])).toHaveLength(12);
  expect(start(["sql", "command"])).toEqual(Array(4).fill("command"));
  expect(start(["sql"], 1)).toEqual(["sql"]);
});
