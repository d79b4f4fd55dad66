import { describe, expect, test } from "vitest";
import { expectChangesSurvived, expectCutsNoticed } from "../support/damage.ts";
import { cellsOf, read, sketch } from "../support/read.ts";

const MAIN = "test value low high unit passed";

describe("TestStand XML", () => {
  const props = (values: object): string =>
    Object.entries(values)
      .map(([name, value]) => {
        const type = typeof value === "number" ? "Number" : "String";
        const inner = Array.isArray(value)
          ? `<ArrayElementPrototype Type='TEResult'/>${value.map((item, at) => `<Value ID='[${at}]'>${item}</Value>`).join("")}`
          : typeof value === "object"
            ? props(value)
            : `<Value>${value}</Value>`;
        return `<Prop Name='${name}' Type='${type}'>${inner}</Prop>\n`;
      })
      .join("");
  const step = (StepName: string, Status: string, rest = {}, ts = {}) =>
    `<Prop Type='TEResult'>${props({ Status, ...rest, TS: { ...ts, StepName } })}</Prop>`;
  const call = (name: string, ResultList: string[]) =>
    step(name, "Failed", {}, { SequenceCall: { ResultList, SequenceFile: "C:\\tests\\board.seq" }, TotalTime: 6.5 });
  const report = (serial: string, steps: string[]) =>
    `<Report Type='UUT' UUTResult='Failed'>${props({
      UUT: { SerialNumber: serial, TestSocketIndex: -1 },
      StartDate: { Text: "1. juli 2026", Year: 2026, Month: 7, MonthDay: 1 },
      StartTime: { Hours: 15, Minutes: 47, Seconds: 48, Milliseconds: 927 },
      StationInfo: { StationID: "ST-1", LoginName: "op" },
    })}${call("MainSequence Callback", steps)}</Report>`;
  const file = (...reports: string[]) =>
    Buffer.from(
      `<?xml version="1.0" encoding="iso-8859-1" ?><?xml-stylesheet href="a.xsl"?>\n<Reports>${reports.join("")}</Reports>`,
      "latin1",
    );
  const numeric = (Numeric, Comp: string, Limits: object, status = "Passed") =>
    step("t", status, { Numeric, Units: "µA", Limits, Comp });
  const two = file(
    "<Report Type='Batch'></Report>",
    ...["007", "008"].map((serial) => report(serial, [numeric(5, "GELE", { Low: 0, High: 9 })])),
  );

  test("each unit is a row, and a test result", async () => {
    const { tables, units, findings } = await read(two, { read: { timeZone: "UTC+02:00" } });
    expect(cellsOf(tables[0], "serial passed status started_at duration program station")).toEqual(
      ["007", "008"].map((serial) => `${serial}|false|Failed|2026-07-01T13:47:48.927Z|6.5|board.seq|ST-1`),
    );
    expect(cellsOf(tables[1], `serial part_index ${MAIN}`)).toEqual(["007|0|t|5|0|9|µA|true", "008|1|t|5|0|9|µA|true"]);
    expect([units.map(({ serialNumber }) => serialNumber), findings]).toEqual([["007", "008"], []]);
  });

  test.each([
    { why: "an upper limit kept in Low", step: numeric(1, "LE", { Low: 2 }), want: "1|∅|2|true|∅" },
    { why: "a lower limit", step: numeric(3, "GT", { Low: 2, High: 0 }), want: "3|2|∅|true|∅" },
    { why: "no comparison", step: numeric("1,5", "LOG", { Low: 2 }), want: "1.5|∅|∅|true|∅" },
    {
      why: "a tolerance",
      step: numeric("0x1f", "EQT", { Nominal: -200, Low: 1, High: 2, ThresholdType: "PERCENTAGE" }),
      want: "31|-202|-196|true|∅",
    },
    { why: "skipped", step: numeric(0, "EQ", { Low: 2 }, "Skipped"), want: "∅|2|2|∅|∅" },
    { why: "broken", step: numeric(0, "GE", { Low: "-INF" }, "Error"), want: "∅|-Infinity|∅|false|0" },
    {
      why: "64 bits",
      step: numeric("9007199254740993", "LOG", {}),
      want: "9007199254740992|∅|∅|true|9007199254740993",
    },
    { why: "a string", step: step("t", "Failed", { String: "1.10" }), want: "∅|∅|∅|false|1.10" },
  ])("a step: $why", async ({ step, want }) => {
    expect(cellsOf((await read(file(report("1", [step])))).tables[1], "value low high passed text")).toEqual([want]);
  });

  test("calls are groups, and a step may have several results", async () => {
    const item = (name: string, Data: number, Status: string) =>
      `<Prop Name='${name}' Type='Obj'>${props({ Data, Status, Comp: "GELE", Limits: { Low: 1, High: 2 } })}</Prop>`;
    const rails = step("Rails", "Failed", {
      Numeric: 0,
      Measurement: [item("3V3", 1.5, "Passed"), item("5V", 7, "Failed")],
    });
    const logged = step("Log", "Done", { AdditionalResults: [props({ Temp: 21 })] });
    const { tables } = await read(
      file(report("1", [call("Power", [call("Cold", [rails])]), step("Wait", "Done"), logged])),
    );
    expect(cellsOf(tables[1], "group test value passed")).toEqual([
      "Power/Cold|Rails.3V3|1.5|true",
      "Power/Cold|Rails.5V|7|false",
      "∅|Log.Temp|21|∅",
    ]);
  });

  test("UTF-16 gives the same", async () => {
    const wide = Buffer.from(`\ufeff${two.toString("latin1").replace("iso-8859-1", "utf-16")}`, "utf16le");
    expect((await read(wide)).tables.map(sketch)).toEqual((await read(two)).tables.map(sketch));
  });

  test("cut short, it is an error, unless it is still growing", async () => {
    const cut = two.subarray(0, -100);
    await expect(read(cut)).rejects.toThrow(/:\d+: The report is cut short/);
    expect(cellsOf((await read(cut, {}, { growing: true })).tables[0], "serial")).toEqual(["007"]);
    await expectCutsNoticed(two, 5);
    await expectChangesSurvived(two, 0);
  });
});

describe("ATML", () => {
  const datum = (value, more = "") => `<c:Datum xsi:type="c:double" value="${value}" ${more}/>`;
  const pair = (operator: string, [first, second]: string[], low: number, high: number, more = "") =>
    `<c:LimitPair operator="${operator}"><c:Limit comparator="${first}">${datum(low)}</c:Limit><c:Limit comparator="${second}">${datum(high)}</c:Limit>${more}</c:LimitPair>`;
  const percent =
    "<c:Extension><ts:TSLimitProperties><ts:ThresholdType>PERCENTAGE</ts:ThresholdType></ts:TSLimitProperties></c:Extension>";
  const result = (name: string, data: string, limits = "") =>
    `<tr:TestResult name="${name}"><tr:TestData>${data}</tr:TestData>${limits && `<tr:TestLimits><tr:Limits>${limits}</tr:Limits></tr:TestLimits>`}</tr:TestResult>`;
  const step = (results: string, outcome = 'value="Passed"') =>
    `<tr:Test name="t"><tr:Outcome ${outcome}/>${results}</tr:Test>`;
  const results = (steps: string) =>
    `<?xml version="1.0"?>\n<tr:TestResults xmlns:tr="urn:IEEE-1636.1:2013:TestResults">
    <tr:ResultSet name="C:\\a\\board.seq#MainSequence" startDateTime="2026-07-01T10:00:00.5" endDateTime="2026-07-01T10:00:03"><tr:Outcome value="UserDefined" qualifier="Error"/>${steps}</tr:ResultSet>
    <tr:UUT><c:SerialNumber>SN1</c:SerialNumber></tr:UUT></tr:TestResults>`;
  const volts = datum(5, 'nonStandardUnit="V"');
  const numeric = (limits: string) => step(result("Numeric", volts, limits));

  test.each([
    { why: "a pair", step: numeric(pair("AND", ["LE", "GT"], 9, 1)), want: ["t|5|1|9|V|true|GTLE|∅"] },
    { why: "outside a pair", step: numeric(pair("OR", ["LT", "GT"], 6, 9)), want: ["t|5|6|9|V|true|LTGT|∅"] },
    {
      why: "one limit",
      step: numeric(`<c:SingleLimit comparator="LT">${datum(9)}</c:SingleLimit>`),
      want: ["t|5|∅|9|V|true|LT|∅"],
    },
    {
      why: "a tolerance",
      step: numeric(
        `<c:Expected comparator="EQ"><c:Datum value="5"><c:ErrorLimits>${pair("AND", ["GE", "LE"], 10, 20)}</c:ErrorLimits></c:Datum></c:Expected>${percent}`,
      ),
      want: ["t|5|4.5|6|V|true|GELE|∅"],
    },
    {
      why: "a tolerance in 2.02",
      step: numeric(pair("AND", ["GE", "LE"], 10, 20, `<c:Nominal>${datum(5)}</c:Nominal>`) + percent),
      want: ["t|5|4.5|6|V|true|GELE|∅"],
    },
    {
      why: "a string",
      step: step(result("String", '<c:Datum xsi:type="c:string"><c:Value>1.10</c:Value></c:Datum>')),
      want: ["t|∅|∅|∅|∅|true|∅|1.10"],
    },
    {
      why: "a verdict and a logged value",
      step: step(result("Temp", datum(21)), 'value="Failed"'),
      want: ["t|∅|∅|∅|∅|false|∅|∅", "t.Temp|21|∅|∅|∅|∅|∅|∅"],
    },
    { why: "skipped", step: step("", 'value="Aborted" qualifier="Skipped"'), want: [] },
  ])("a test: $why", async ({ step, want }) => {
    expect(cellsOf((await read(results(step))).tables[1], `${MAIN} comparison text`)).toEqual(want);
  });

  test("groups, arrays, and reports one after the other", async () => {
    const array =
      '<c:IndexedArray><ts:Element position="[0]" value="1"/><ts:Element position="[1]" value="2"/></c:IndexedArray>';
    const one = results(
      `<tr:TestGroup name="a.seq#Sub" userDefinedType="SequenceCallStepName = 'Power'">${step(result("Numeric", array))}</tr:TestGroup>`,
    );
    const { tables } = await read(one + one);
    expect(cellsOf(tables[0], "serial passed status started_at duration program")).toEqual(
      Array(2).fill("SN1|false|Error|2026-07-01T10:00:00.500Z|2.5|board.seq"),
    );
    expect(cellsOf(tables[1], "part_index group point value")).toEqual([
      "0|Power|[0]|1",
      "0|Power|[1]|2",
      "1|Power|[0]|1",
      "1|Power|[1]|2",
    ]);
  });

  test("cut short or changed, it never crashes or passes for whole", async () => {
    const file = Buffer.from(results(numeric(pair("AND", ["GE", "LE"], 1, 9))));
    await expectCutsNoticed(file, 5);
    await expectChangesSurvived(file, 0);
  });
});

describe("OpenHTF", () => {
  const record = (measurement: object, dut_id = "SN1") =>
    JSON.stringify({
      dut_id,
      start_time_millis: 1782907200000,
      end_time_millis: 1782907201500,
      outcome: "FAIL",
      metadata: { test_name: "final", part_number: "P1", config: {} },
      phases: [
        { name: "start", measurements: {} },
        { name: "power", measurements: { v: { outcome: "PASS", ...measurement } } },
      ],
      log_records: [{ message: 'NaN " 12345678901234567890' }],
    }).replace(/"<(.*?)>"/g, "$1");
  const plain = { measured_value: 4.8, validators: ["4.5 <= x <= 5"], units: { name: "volt", suffix: "V" } };

  test.each([(a, b) => `${a}\n${b}\n`, (a, b) => `[${a}, ${b}]`])(
    "a row for each measurement of each record",
    async (join) => {
      const { tables, units } = await read(join(record(plain), record(plain, "SN2")));
      expect(cellsOf(tables[0], "serial passed duration program part_number")).toEqual([
        "SN1|false|1.5|final|P1",
        "SN2|false|1.5|final|P1",
      ]);
      expect(cellsOf(tables[1], `serial group ${MAIN}`)).toEqual([
        "SN1|power|v|4.8|4.5|5|V|true",
        "SN2|power|v|4.8|4.5|5|V|true",
      ]);
      expect(units[1]).toMatchObject({
        serialNumber: "SN2",
        status: { statusType: "FAILED" },
        startedAt: "2026-07-01T12:00:00.000Z",
      });
    },
  );

  test.each([
    { validators: ["1e-05 <= Marginal:2 <= x <= Marginal:3 <= 4"], want: "0.00001|4|∅" },
    { validators: ["x <= 5", "-1 <= x"], want: "-1|5|∅" },
    { validators: ["x == 3"], want: "3|3|∅" },
    { validators: ["'x' is within 10% of 5.0. Marginal: 5% of 5.0"], want: "4.5|5.5|∅" },
    { validators: ["x == True"], want: "∅|∅|True" },
    { validators: ["'x' matches /^a$/"], want: "∅|∅|'x' matches /^a$/" },
  ])("limits from $validators", async ({ validators, want }) => {
    expect(cellsOf((await read(record({ validators }))).tables[1], "low high expected")).toEqual([want]);
  });

  test.each([
    { given: { outcome: "UNSET" }, want: ["∅|∅|∅|∅"] },
    { given: { measured_value: "1.10" }, want: ["∅|1.10|∅|true"] },
    { given: { measured_value: "4.80", units: "V" }, want: ["4.8|∅|∅|true"] },
    { given: { measured_value: "<NaN>" }, want: ["NaN|∅|∅|true"] },
    { given: { measured_value: "<9007199254740993>" }, want: ["9007199254740992|9007199254740993|∅|true"] },
    {
      given: {
        measured_value: [
          [0, "A", 7],
          [1, "A", 8],
        ],
        dimensions: [{}, {}],
      },
      want: ['7|∅|[0,"A"]|true', '8|∅|[1,"A"]|true'],
    },
  ])("the value of $given", async ({ given, want }) => {
    expect(cellsOf((await read(record(given))).tables[1], "value text point passed")).toEqual(want);
  });

  test("other JSON with a dut_id stays a plain table", async () => {
    expect((await read('{"dut_id":"A","v":1}\n{"dut_id":"B","v":2}\n')).tables.map(sketch)).toEqual([
      "dut_id|v / A|1 / B|2",
    ]);
  });

  test("cut short or changed, it never crashes or passes for whole", async () => {
    const file = Buffer.from(record(plain));
    expect((await read(`${file}\n${file.subarray(0, 99)}`, {}, { growing: true })).units).toHaveLength(1);
    await expectCutsNoticed(file, 12);
    await expectChangesSurvived(file, 0);
  });
});
