import { expect, test } from "vitest";
import { readTdms } from "../support/tdms.ts";
import { segment } from "../support/tdms-writer.ts";

type Settings = Record<string, number>;

function scale(id: number, type: string, settings: Settings) {
  const named = Object.entries(settings).map(([name, value]) => [`NI_Scale[${id}]_${type}_${name}`, value]);
  return { [`NI_Scale[${id}]_Scale_Type`]: type, ...Object.fromEntries(named) };
}

const list = (name: string, values: number[]) =>
  Object.fromEntries([[`${name}_Size`, values.length], ...values.map((value, at) => [`${name}[${at}]`, value])]);
const readScaled = (values: number[], properties: Record<string, string | number>) =>
  readTdms([segment([{ path: "/'g'/'v'", type: "f64", chunks: [values], properties }])]);
const apply = async (type: string, settings: Settings, values: number[]) =>
  (await readScaled(values, scale(0, type, settings))).columns.v as number[];
const near = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));
const DOUBLE = { Slope: 2, Y_Intercept: 1 };

test("linear, polynomial and table", async () => {
  expect(await apply("Linear", DOUBLE, [3])).toEqual([7]);
  expect(await apply("Polynomial", list("Coefficients", [1, 2, 3]), [2])).toEqual([17]);
  const points = { ...list("Pre_Scaled_Values", [4, 2, 0]), ...list("Scaled_Values", [100, 20, 10]) };
  expect(await apply("Table", points, [-1, 1, 3, 9, Number.NaN])).toEqual([10, 15, 60, 100, Number.NaN]);
});

test("a cold junction's table runs from its scaled values to its pre-scaled ones", async () => {
  const points = { ...list("Pre_Scaled_Values", [0, 25, 50]), ...list("Scaled_Values", [2, 1, 0.5]) };
  const reverse = { Thermocouple_Type: 10073, Scaling_Direction: 1, Input_Source: 0 };
  const { columns } = await readScaled([1], { ...scale(0, "Table", points), ...scale(1, "Thermocouple", reverse) });
  // Type K gives 1,000 µV at 25 °C.
  expect(columns.v).toEqual(near([1000], 0));
});

// The microvolts are those of NIST's ITS-90 tables.
test.each([
  { type: "B", code: 10047, from: 250, to: 1820, celsius: 1000, microvolts: 4834 },
  { type: "E", code: 10055, from: -200, to: 1000, celsius: 100, microvolts: 6319 },
  { type: "J", code: 10072, from: -210, to: 1200, celsius: 100, microvolts: 5269 },
  { type: "K", code: 10073, from: -200, to: 1372, celsius: 100, microvolts: 4096 },
  { type: "N", code: 10077, from: -200, to: 1300, celsius: 100, microvolts: 2774 },
  { type: "R", code: 10082, from: -50, to: 1768, celsius: 1000, microvolts: 10506 },
  { type: "S", code: 10085, from: -50, to: 1768, celsius: 1000, microvolts: 9587 },
  { type: "T", code: 10086, from: -200, to: 400, celsius: 100, microvolts: 4279 },
])("thermocouple $type, there and back", async ({ code, from, to, celsius, microvolts }) => {
  const degrees = [celsius, ...Array.from({ length: to - from + 1 }, (_, at) => from + at)];
  const there = await apply("Thermocouple", { Thermocouple_Type: code, Scaling_Direction: 1 }, degrees);
  const back = await apply("Thermocouple", { Thermocouple_Type: code, Scaling_Direction: 0 }, there);
  expect(there[0]).toBeCloseTo(microvolts, 0);
  expect(Math.max(...back.map((value, at) => Math.abs(value - degrees[at])))).toBeLessThan(0.06);
});

test("a Pt100 on two wires, against IEC 60751", async () => {
  const settings = {
    Current_Excitation: 0.001,
    R0_Nominal_Resistance: 100,
    A: 3.9083e-3,
    B: -5.775e-7,
    C: -4.183e-12,
    Lead_Wire_Resistance: 0.5,
    Resistance_Configuration: 2,
  };
  const volts = [18.5201, 100, 138.5055].map((ohms) => (ohms + 1) / 1000);
  expect(await apply("RTD", settings, volts)).toEqual(near([-200, 0, 100], 3));
});

test.each([
  { Excitation_Type: 10322, Excitation_Value: 2.5, volts: 2.5 * (10 / 15) },
  { Excitation_Type: 10134, Excitation_Value: 1e-4, volts: 1 },
])("a 10 kΩ thermistor at 25 °C, excitation $Excitation_Type", async ({ volts, ...excitation }) => {
  const settings = {
    ...excitation,
    R1_Reference_Resistance: 5000,
    Resistance_Configuration: 4,
    Lead_Wire_Resistance: 9,
    A: 1.129241e-3,
    B: 2.341077e-4,
    C: 8.775468e-8,
    Temperature_Offset: 273.15,
  };
  expect(await apply("Thermistor", settings, [volts])).toEqual(near([25], 2));
});

// Each arm changes by its factor times the strain times the gage factor.
test.each([
  { Configuration: 10183, arms: [-1, 1, -1, 1], leads: 1 },
  { Configuration: 10184, arms: [-0.3, 0.3, -1, 1], leads: 1 },
  { Configuration: 10185, arms: [-0.3, 1, -0.3, 1], leads: 1 },
  { Configuration: 10188, arms: [0, 0, -0.3, 1], leads: 1.01 },
  { Configuration: 10189, arms: [0, 0, -1, 1], leads: 1.01 },
  { Configuration: 10271, arms: [0, 0, 0, 1], leads: 1.01 },
  { Configuration: 10272, arms: [0, 0, 0, 1], leads: 1.01 },
])("strain bridge $Configuration, against the circuit", async ({ Configuration, arms, leads }) => {
  const [r1, r2, r3, r4] = arms.map((factor) => 1 + factor * 0.004 * 2.1);
  const volts = 0.001 + 2.5 * (r3 / (r3 + r4) - r2 / (r1 + r2));
  const settings = {
    Configuration,
    Poisson_Ratio: 0.3,
    Gage_Resistance: 350,
    Lead_Wire_Resistance: 3.5,
    Initial_Bridge_Voltage: 0.001,
    Gage_Factor: 2.1,
    Bridge_Shunt_Calibration_Gain_Adjustment: 1.1,
    Voltage_Excitation: 2.5,
  };
  expect(await apply("Strain", settings, [volts])).toEqual(near([0.004 * 1.1 * leads], 12));
});

test("values that are scaled already stay as they are", async () => {
  expect((await readScaled([3], { ...scale(0, "Linear", DOUBLE), NI_Scaling_Status: "scaled" })).columns.v).toEqual([
    3,
  ]);
});

test("a group's scale serves its numeric channels", async () => {
  const { columns } = await readTdms([
    segment([
      { path: "/'g'", properties: scale(0, "Linear", DOUBLE) },
      { path: "/'g'/'n'", type: "i16", chunks: [[3]] },
      { path: "/'g'/'s'", type: "string", chunks: [["3"]] },
    ]),
  ]);
  expect(columns).toEqual({ n: [7], s: ["3"] });
});

test.each([
  { properties: scale(0, "Magic", {}), want: 'unknown type "Magic"' },
  { properties: scale(0, "Linear", { Slope: 2 }), want: "Y_Intercept is missing" },
  { properties: scale(0, "Linear", { ...DOUBLE, Input_Source: 0 }), want: "in a circle" },
  { properties: scale(0, "Polynomial", { Coefficients_Size: 2 ** 31 }), want: "[0] is missing" },
])("raw values are named as such: $want", async ({ properties, want }) => {
  const { columns, schema, findings } = await readScaled([3], { ...properties, unit_string: "V" });
  expect({ columns, findings }).toEqual({ columns: { "v (raw)": [3] }, findings: [expect.stringContaining(want)] });
  expect(schema[0].properties.unit).toBeUndefined();
});

test("DAQmx: two buffers, two chunks, and a channel with two inputs", async () => {
  const widths = [4, 1];
  const operands = { Left_Operand_Input_Source: 1, Right_Operand_Input_Source: 2 };
  const both = {
    count: 2,
    widths,
    scalers: [
      { type: 3, offset: 0 },
      { type: 3, offset: 2 },
    ],
  };
  const first = scale(2, "Linear", { ...DOUBLE, Input_Source: 0 });
  const chunk = (rows: number[], port: number) => [Buffer.from(Int16Array.from(rows).buffer), Buffer.of(port)];
  const { columns } = await readTdms([
    segment(
      [
        { path: "/'g'/'sum'", daqmx: both, properties: { ...first, ...scale(3, "Add", operands) } },
        { path: "/'g'/'difference'", daqmx: both, properties: { ...first, ...scale(3, "Subtract", operands) } },
        { path: "/'g'/'line'", daqmx: { count: 1, widths, lines: true, scalers: [{ type: 0, buffer: 1, offset: 2 }] } },
      ],
      { interleaved: true, data: Buffer.concat([...chunk([-1, 10, 2, 20], 0b100), ...chunk([3, 30, 4, 40], 0b11)]) },
    ),
  ]);
  expect(columns).toEqual({ sum: [9, 25, 37, 49], difference: [-11, -15, -23, -31], line: [1, 0, null, null] });
});

test.each([
  { why: "an earlier scale", settings: { Input_Source: 0 }, want: 7 },
  { why: "the raw values", settings: { Input_Source: 0xffffffff }, want: 3 },
  { why: "the raw values, if it names no input", settings: {}, want: 3 },
])("an AdvancedAPI scale passes on $why", async ({ settings, want }) => {
  const { columns } = await readScaled([3], { ...scale(0, "Linear", DOUBLE), ...scale(1, "AdvancedAPI", settings) });
  expect(columns.v).toEqual([want]);
});
