import { describe, expect, test } from "vitest";
import { deleteFile } from "../../service/files/files.ts";
import { retryRoutine } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { findTable } from "../../service/tables/find.ts";
import { mergeTable } from "../../storage/rows/merge.ts";
import { contents, drop, dropAtOnce, selected } from "../support/datasets.ts";
import { station } from "../support/station.ts";

const named = (texts) => Object.fromEntries(texts.map((text, at) => [`unit${at + 1}.csv`, text]));

const CASES = [
  {
    why: "a prefix in the units row",
    files: ["t,I\ns,A\n0.5,1.5\n", "t,I\nms,mA\n500.5,1500\n"],
    want: ["t FLOAT64 s,I FLOAT64 A", "0.5,1.5", "0.5005,1.5"],
  },
  {
    why: "a prefix in the name, or in the cells",
    files: ["t,I (A)\n0.5,1.5\n", "t,I (mA)\n0.5,2500\n", "t,I\n0.5,3500 mA\n"],
    want: ["t FLOAT64,I (A) FLOAT64 A", "0.5,1.5", "0.5,2.5", "0.5,3.5"],
  },
  {
    why: "a prefix whose factor a float would round",
    files: ["t,I (A)\n0.5,0.0071\n", "t,I (mA)\n0.5,7.1\n1.5,29.3\n"],
    want: ["t FLOAT64,I (A) FLOAT64 A", "0.5,0.0071", "0.5,0.0071", "1.5,0.0293"],
  },
  {
    why: "points that group thousands in a file with no fraction",
    files: ["t;rpm\n0,5;2.500\n1,5;0,5\n", "t;rpm\n1;1.500\n2;3.000\n"],
    want: ["t FLOAT64,rpm FLOAT64", "0.5,2500", "1.5,0.5", "1,1500", "2,3000"],
  },
  {
    why: "such points beside a file with decimal commas in that column",
    files: ["t;v\n0,5;3,712\n", "t;v\n1;3.698\n"],
    want: ["t FLOAT64,v FLOAT64", "0.5,3.712", "1,3.698"],
  },
  {
    why: "such points beside a file with decimal points",
    files: ["t;v\n1;1.500\n", "t;v\n0.5;2.5\n"],
    want: ["t FLOAT64,v FLOAT64", "1,1.5", "0.5,2.5"],
  },
  {
    why: "codes for no reading in a file of mostly words",
    files: ["t,R\n0.5,1.5\n", "t,R\n0.5,OPEN\n1.5,OPEN\n2.5,-9.9E+37\n3.5,2.5\n4.5,OPEN\n"],
    want: [
      "t FLOAT64,R FLOAT64,R (text) STRING",
      "0.5,1.5,",
      "0.5,,OPEN",
      "1.5,,OPEN",
      "2.5,,-9.9E+37",
      "3.5,2.5,",
      "4.5,,OPEN",
    ],
  },
  {
    why: "a version that is a whole number at first",
    files: ["t,Firmware\n0.5,3\n", "t,Firmware\n0.5,3.10\n", "t,Firmware\n0.5,3.1\n"],
    want: ["t FLOAT64,Firmware STRING", "0.5,3", "0.5,3.10", "0.5,3.1"],
  },
  {
    why: "another unit",
    files: ["t,T (°C)\n0.5,20.5\n", "t,T (°F)\n0.5,70.5\n", "t,T (°C)\n0.5,21.5\n"],
    want: ["t FLOAT64,T (°C) FLOAT64 °C,T (°F) FLOAT64 °F", "0.5,20.5,", "0.5,,70.5", "0.5,21.5,"],
  },
  {
    why: "a word among the values",
    files: ["t,v\n0.5,9.5\n", "t,V\n0.5,OPEN\n", "t,v\n0.5,102.5\n"],
    want: ["t FLOAT64,v FLOAT64,v (text) STRING", "0.5,9.5,", "0.5,,OPEN", "0.5,102.5,"],
  },
  {
    why: "a word among the values of a column with another prefix",
    files: ["t,I (A)\n0.5,1.5\n", "t,I (mA)\n0.5,2500\n1.5,OPEN\n"],
    want: ["t FLOAT64,I (A) FLOAT64 A,I (A) (text) STRING", "0.5,1.5,", "0.5,2.5,", "1.5,,OPEN"],
  },
  {
    why: "a word among the values of a column with an old name",
    files: ["t,i,Vout\n0.5,1.5,2.5\n", "t,i,Uout\n0.5,1.5,3.5\n1.5,1.5,4.5\n2.5,1.5,OPEN\n"],
    want: [
      "t FLOAT64,i FLOAT64,Vout FLOAT64,Vout (text) STRING",
      ...["0.5,1.5,2.5,", "0.5,1.5,3.5,", "1.5,1.5,4.5,", "2.5,1.5,,OPEN"],
    ],
  },
  {
    why: "only a word in the first file, and then an old name",
    files: ["t,i,Vout\n0.5,1.5,OPEN\n", "t,i,UOUT\n0.5,1.5,3.5\n"],
    want: ["t FLOAT64,i FLOAT64,Vout FLOAT64,Vout (text) STRING", "0.5,1.5,,OPEN", "0.5,1.5,3.5,"],
  },
  {
    why: "a time that most files give as N/A",
    files: ["t,due\n0.5,N/A\n", "t,due\n1.5,-\n2.5,\n3.5,n/a\n", "t,due\n4.5,2026-03-16\n"],
    want: ["t FLOAT64,due TIMESTAMP", "0.5,", "1.5,", "2.5,", "3.5,", "4.5,2026-03-16T00:00:00.000Z"],
  },
  {
    why: "such words in a column of text",
    files: ["t,fault\n0.5,None\n", "t,fault\n1.5,Overtemp\n"],
    want: ["t FLOAT64,fault STRING", "0.5,None", "1.5,Overtemp"],
  },
  {
    why: "a decimal comma among words",
    files: ["t;v\n0,5;9,5\n", "t;v\n0,5;OPEN\n1,5;102,5\n2,5;SHORT\n"],
    want: ["t FLOAT64,v FLOAT64,v (text) STRING", "0.5,9.5,", "0.5,,OPEN", "1.5,102.5,", "2.5,,SHORT"],
  },
  {
    why: "only a word in the first file, under a unit",
    files: ["t,v (V)\n0.5,OPEN\n", "t,v (V)\n0.5,9.5\n"],
    want: ["t FLOAT64,v (V) FLOAT64 V,v (V) (text) STRING", "0.5,,OPEN", "0.5,9.5,"],
  },
  {
    why: "a column that is empty at first",
    files: ["t,v\n0.5,\n", "t,v\n1.5,\n", "t,v\n0.5,9.5\n", "t,v\n0.5,10.5\n"],
    want: ["t FLOAT64,v FLOAT64", "0.5,", "1.5,", "0.5,9.5", "0.5,10.5"],
  },
  {
    why: "labels that look like numbers in one file",
    files: ["t,step\n0.5,Init\n", "t,step\n0.5,Soak\n", "t,step\n0.5,3\n"],
    want: ["t FLOAT64,step STRING", "0.5,Init", "0.5,Soak", "0.5,3"],
  },
  {
    why: "two names that one file tells apart by case",
    files: ["V,v\n0.5,1.5\n", "v,V\n2.5,3.5\n"],
    want: ["V FLOAT64,v FLOAT64", "0.5,1.5", "3.5,2.5"],
  },
  {
    why: "an alias, and a new column",
    files: ["t,i,Uout\n0.5,1.5,2.5\n", "t,i,Vout,temp\n0.5,1.5,3.5,20.5\n", "t,i,UOUT\n0.5,1.5,4.5\n"],
    want: ["t FLOAT64,i FLOAT64,Vout FLOAT64,temp FLOAT64", "0.5,1.5,2.5,", "0.5,1.5,3.5,20.5", "0.5,1.5,4.5,"],
  },
];

describe.each(CASES)("$why", ({ files, want }) => {
  const aliases = { Uout: "Vout" };

  test("in a dataset", async () => {
    const lab = await station({ table: { aliases } });
    await drop(lab, Object.fromEntries(Object.entries(named(files)).reverse()));
    expect(await contents(lab, "datasets.unit")).toEqual(want);
  });

  test("in an appending table, also once it is merged or read again", async () => {
    const lab = await station({ table: { append: true, onNewColumns: "add", aliases } });
    await dropAtOnce(lab, named(files));
    expect(await contents(lab, "bench")).toEqual(want);
    await mergeTable(lab.service.store, lab.tables()[0].id);
    expect(await contents(lab, "bench")).toEqual(want);
    await retryRoutine(lab.service, "bench");
    expect(await contents(lab, "bench")).toEqual(want);
  });
});

test.each([false, true])(
  "an earlier file's points group thousands once another shows its comma (append: %s)",
  async (append) => {
    const lab = await station({ table: { append, name: append ? "unit" : undefined } });
    await drop(lab, named(["t;rpm\n1;1.500\n2;3.000\n", "t;rpm\n0,5;2.500\n"]));
    expect(await selected(lab, "SELECT rpm FROM datasets.unit ORDER BY t")).toEqual(["2500", "1500", "3000"]);
  },
);

test("a quoted list in one file leaves the decimal points of all as they are", async () => {
  const lab = await station();
  const runs = await drop(lab, named(["n,v,failed\n1,3.712,\n", 'n,v,failed\n2,3.701,"1,2"\n']));
  expect(await selected(lab, "SELECT v FROM datasets.unit ORDER BY n")).toEqual(["3.712", "3.701"]);
  expect(JSON.stringify(runs[1].findings)).toContain("read.decimal");
});

test("an appending table's files of a second delimiter settle each other", async () => {
  const lab = await station({ table: { append: true } });
  await drop(lab, named(["n,v\n1,0.5\n", "n;v\n2;1,5\n", "n;v\n3;1,250\n"]));
  expect(await lab.rows("bench", ["v"])).toEqual(["0.5", "1.5", "1.25"]);
});

test("a dataset takes no code among a file's words for a number", async () => {
  const lab = await station();
  const file = (...cells) => `missing_value: -9999\n\nt,R\n${cells.map((cell, at) => `${at}.5,${cell}\n`).join("")}`;
  await drop(lab, named([file(1.5, 2.5), file("OPEN", "OPEN", -9999, "OPEN", "12E3", "OPEN", "+1E+003")]));
  expect(await selected(lab, 'SELECT sum(R), count("R (text)") FROM datasets.unit')).toEqual(["1004,6"]);
});

test.each([
  {
    why: "dates",
    files: ["K: 03/25/2026\n\nt,v\n1,1.5\n", "K: 05.04.2026\n\nt,v\n1,1.5\n", "K: 04/06/2026\n\nt,v\n1,1.5\n"],
    want: ["2026-03-25", "2026-04-05", "2026-04-06"].map((day) => `${day}T00:00:00.000Z`),
  },
  {
    why: "dates that only the file's own rows settle",
    files: ["03/25", "25/03"].map((day) => `K: 05/04/2026\n\nt,v\n${day}/2026,1.5\n`),
    want: ["2026-05-04T00:00:00.000Z", "2026-04-05T00:00:00.000Z"],
  },
  {
    why: "decimal marks",
    files: ["K: 1.5 V\n\nt,v\n1,1.5\n", "K: 1,250 V\n\nt;v\n1;1,5\n", "K: 12,5 V\n\nt\tv\n1\t1,5\n"],
    want: ["1.5", "1.25", "12.5"],
  },
  {
    why: "three decimals above rows with commas",
    files: ["K: 3.300 V\n\nt;v\n1;1,5\n", "K: 1.250 V\n\nt;v\n1;1,5\n"],
    want: ["3.3", "1.25"],
  },
  {
    why: "a preamble with points above rows with commas",
    files: ["K: 1.25\n\nt;v\n1;1,5\n", "K: 1.250\n\nt;v\n1;1,5\n"],
    want: ["1.25", "1.25"],
  },
])("a property is read as its own file is spelled: $why", async ({ files, want }) => {
  const lab = await station();
  await drop(lab, named(files));
  expect(await selected(lab, "SELECT K FROM files.unit ORDER BY sourceFile")).toEqual(want);
});

test("a routine's view converts units and types its properties and path fields", async () => {
  const lab = await station({ pathFields: "{slot}/{serial}.csv", read: { timeZone: "Europe/Berlin" } });
  const file = (start, supply, unit, value) =>
    `Start Time: ${start}\nSupply: ${supply}\n\nt,I\ns,${unit}\n0.5,${value}\n`;
  await drop(lab, {
    "9/007.csv": file("2026-03-16 09:00:00", "5 V", "A", 1),
    "10/008.csv": file("2026-03-17 09:00:00", "3300 mV", "mA", 2000),
  });
  const sql = `SELECT avg(I), max("Start Time"), min(Supply), max(slot), min(serial) FROM routines.bench`;
  expect(await selected(lab, sql)).toEqual(["1.5,2026-03-17T08:00:00.000Z,3.3,10,007"]);
});

test("a dataset converts prefixes also where every file has mostly words", async () => {
  const lab = await station();
  await drop(lab, named(["t,I (A)\n0.5,OPEN\n1.5,1.5\n", "t,I (mA)\n0.5,OPEN\n1.5,2500\n"]));
  expect(await lab.rows("datasets.unit", ["I (A)", "I (A) (text)"])).toEqual([",OPEN", "1.5,", ",OPEN", "2.5,"]);
});

test("a file with no rows counts among its dataset's files", async () => {
  const lab = await station();
  await drop(lab, named(["Result: PASS\n\nt,v\ns,V\n0.5,1.5\n", "Result: Aborted\n\nt,v\ns,V\n"]));
  const sql = "SELECT Result, (SELECT max(v) FROM datasets.unit) FROM files.unit ORDER BY 1";
  expect(await selected(lab, sql)).toEqual(["Aborted,1.5", "PASS,1.5"]);
});

test("a property that is no value in one file keeps its text", async () => {
  const lab = await station();
  await drop(lab, named(["21.5", "22.5", "broken"].map((value) => `Ambient: ${value}\nRig: x\n\nt,v\n0.5,1.5\n`)));
  expect(await lab.rows("datasets.unit", ["Ambient", "Ambient (text)"])).toEqual(["21.5,", "22.5,", ",broken"]);
});

test("a column that has had a word stays text, however many empty files follow", async () => {
  const lab = await station({ table: { append: true } });
  await dropAtOnce(
    lab,
    named(["n,note\n1,ok\n", ...[2, 3, 4, 5, 6, 7].map((n) => `n,note\n${n},\n`), "n,note\n8,+7\n"]),
  );
  expect((await lab.rows("bench", ["note"])).join("|")).toBe("ok|||||||+7");
});

test("undo works in a table whose empty column has got a type", async () => {
  const lab = await station({ table: { append: true } });
  const runs = await drop(lab, named(["n,v\n1,\n", "n,v\n2,\n", "n,v\n3,\n", "n,v\n4,\n", "n,v\n5,0.5\n"]));
  expect((await verifyStore(lab.service)).damage).toEqual([]);
  await undoRun(lab.service, runs[1].id);
  expect(await lab.rows("bench", ["n", "v"])).toEqual(["1,", "3,", "4,", "5,0.5"]);
});

test("a table takes the first unit that a file states, and converts the next", async () => {
  const lab = await station({ table: { append: true } });
  await dropAtOnce(lab, named(["t,I\n0.5,1.5\n", "t,I (A)\n0.5,2.5\n", "t,I (mA)\n0.5,3500\n"]));
  expect(await contents(lab, "bench")).toEqual(["t FLOAT64,I FLOAT64 A", "0.5,1.5", "0.5,2.5", "0.5,3.5"]);
});

test("new-table goes back to an earlier table that fits", async () => {
  const lab = await station({ table: { append: true, onNewColumns: "new-table" } });
  await dropAtOnce(lab, named([1, 2, 3, 4, 5].map((n) => `n,${n % 2 ? "old" : "new"}\n${n},0.5\n`)));
  const rowCounts = () => lab.tables().map(({ rowCount }) => rowCount);
  expect(rowCounts()).toEqual([3, 2]);
  await retryRoutine(lab.service, "bench");
  expect(rowCounts()).toEqual([3, 2]);
  expect(findTable(lab.service, lab.tables()[1].id).columns[2].name).toBe("new");
});

describe.each([
  ["one by one", drop],
  ["at once", dropAtOnce],
])("an appending table whose first files mislead, with files that come %s", (_, bring) => {
  test.each([
    {
      why: "words",
      files: ["t,v\n0.5,OPEN\n", "t,v\n1.5,OPEN\n", "t,v\n2.5,9.5\n", "t,v\n3.5,102.5\n"],
      want: ["t FLOAT64,v FLOAT64,v (text) STRING", "0.5,,OPEN", "1.5,,OPEN", "2.5,9.5,", "3.5,102.5,"],
    },
    {
      why: "dates that read two ways",
      files: ["03/04", "04/04", "13/04", "05/04"].map((day) => `day,v\n${day}/2026,0.5\n`),
      want: ["day TIMESTAMP,v FLOAT64", ...["03", "04", "13", "05"].map((day) => `2026-04-${day}T00:00:00.000Z,0.5`)],
    },
    {
      why: "a comma that reads two ways",
      files: ["n;v\n1;1,234\n", "n;v\n2;1,235\n", "n;v\n3;0,5\n"],
      want: ["n FLOAT64,v FLOAT64", "1,1.234", "2,1.235", "3,0.5"],
    },
    {
      why: "an identifier that is plain numbers at first",
      files: ["1001", "0007", "12E3", "9007199254740993", "1002"].map((serial) => `n,Serial\n1,${serial}\n`),
      want: [
        "n FLOAT64,Serial FLOAT64,Serial (text) STRING",
        "1,1001,",
        "1,,0007",
        "1,,12E3",
        "1,,9007199254740993",
        "1,1002,",
      ],
    },
    {
      why: "nothing, but times have digits below the millisecond",
      files: [1, 2].map((v) => `t,v\n2026-03-16T08:00:0${v}.000123Z,${v}.5\n`),
      want: [
        "t TIMESTAMP,t (ns) INT32 ns,v FLOAT64",
        ...[1, 2].map((v) => `2026-03-16T08:00:0${v}.000Z,123000,${v}.5`),
      ],
    },
    {
      why: "an identifier, which stays text",
      files: ["n,Lot\n1,AB\n", "n,Lot\n2,1.10\n"],
      want: ["n FLOAT64,Lot STRING", "1,AB", "2,1.10"],
    },
    {
      why: "properties",
      propertyColumns: ["Started", "Supply", "Slot", "Serial"],
      files: [
        ["03/04", "Supply: 5 V", 10, 12],
        ["13/04", "Supply: 3300 mV", 9, "A7"],
        ["05/04", "Rig: x", "none yet", "007"],
      ].map(
        ([day, supply, slot, serial]) =>
          `Started: ${day}/2026 08:00\n${supply}\nSlot: ${slot}\nSerial: ${serial}\n\nt,v\n0.5,1.5\n`,
      ),
      want: [
        "t FLOAT64,v FLOAT64,Started TIMESTAMP,Supply FLOAT64 V,Slot FLOAT64,Serial STRING,Slot (text) STRING",
        "0.5,1.5,2026-04-03T08:00:00.000Z,5,10,12,",
        "0.5,1.5,2026-04-13T08:00:00.000Z,3.3,9,A7,",
        "0.5,1.5,2026-04-05T08:00:00.000Z,,,007,none yet",
      ],
    },
    {
      why: "a property that the first file lacks",
      propertyColumns: ["Gain"],
      files: ["t,v\n0.5,1.5\n", "Gain: 10\nRig: x\n\nt,v\n0.5,1.5\n"],
      want: ["t FLOAT64,v FLOAT64,Gain FLOAT64", "0.5,1.5,", "0.5,1.5,10"],
    },
  ])("$why", async ({ files, want, propertyColumns }) => {
    const lab = await station({ table: { append: true, propertyColumns } });
    await bring(lab, named(files));
    expect([await contents(lab, "bench"), lab.tables().length]).toEqual([want, 1]);
    await retryRoutine(lab.service, "bench");
    expect([await contents(lab, "bench"), lab.tables().length]).toEqual([want, 1]);
    expect((await verifyStore(lab.service)).damage).toEqual([]);
  });
});

test("an appending table joins dates and times of day once a file settles the dates", async () => {
  const lab = await station({ table: { append: true } });
  await drop(lab, named(["03/04", "13/04", "05/04"].map((day) => `Date,Time,v\n${day}/2026,10:30:00,0.5\n`)));
  expect(await contents(lab, "bench")).toEqual([
    "Date TIMESTAMP,Time STRING,v FLOAT64,timestamp TIMESTAMP",
    ...["03", "13", "05"].map((day) => `2026-04-${day}T00:00:00.000Z,10:30:00,0.5,2026-04-${day}T10:30:00.000Z`),
  ]);
});

test("ingest waits until the files that its last one corrects are read again", { tags: ["slow"] }, async () => {
  const lab = await station({ table: { append: true } });
  const file = (day, at) => `day,v\n${`${day}/04/2026,${at}.5\n`.repeat(20_000)}`;
  await dropAtOnce(lab, named(Array.from({ length: 60 }, (_, at) => file("03", at))));
  await lab.ingest("last.csv", file("13", 60));
  expect(findTable(lab.service, "bench").columns[1]).toMatchObject({ name: "day", dataType: "TIMESTAMP" });
});

test("a table whose earlier file is gone keeps its text, and says so", async () => {
  const lab = await station({ table: { append: true } });
  await lab.ingest("a.csv", "t,v\n0.5,OPEN\n");
  await deleteFile(lab.service, lab.service.store.catalog.get("SELECT id FROM files").id);
  const { findings } = await lab.ingest("b.csv", "t,v\n1.5,9.5\n");
  expect([JSON.stringify(findings), await lab.rows("bench", ["v"])]).toEqual([
    expect.stringContaining("stays text"),
    ["OPEN", "9.5"],
  ]);
});

test("any step takes a property or a path field for a column", async () => {
  const steps = [
    { pivot: { into: { value: ["v", "slot"] }, nameColumn: "what" } },
    { "table-to-stream": { id: "Serial" } },
  ];
  const lab = await station({ pathFields: "{slot}/*", steps });
  await lab.ingest("10/a.csv", "Serial: SN7\nRig: x\n\nt,v\n0.5,1.5\n");
  const cells = (await contents(lab, "a")).slice(1).filter((row) => !row.includes(",t,"));
  expect(cells).toEqual(["SN7,what,v", "SN7,value,1.5", "SN7,what,slot", "SN7,value,10"]);
});
