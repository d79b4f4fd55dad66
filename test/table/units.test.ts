import fc from "fast-check";
import { expect, test } from "vitest";
import { unitInName } from "../../table/unit-in-name.ts";
import { commonUnit, isUnit, prefixShift, scalerOf, shiftPoint } from "../../table/units.ts";

test.each([
  ["mV", "V", -3],
  ["kOhm", "MΩ", -3],
  ["uA", "μA", 0],
  ["millivolts", "kV", -6],
  ["hPa", "kPa", -1],
  ["mg/L", "g/L", -3],
  ["℃", "degC", 0],
  ["Pa", "A", undefined],
  ["ms", "mS", undefined],
  ["min", "s", undefined],
  ["mm²", "m²", undefined],
  ["kB", "MB", undefined],
  ["dBm", "dB", undefined],
])("from %s to %s the point moves by %s", (from, to, places) => {
  expect(prefixShift(from, to)).toBe(places);
});

test("values keep their own unit unless their prefixes differ", () => {
  expect([["ms"], ["uA", "µA"], ["mV", "kV"], ["kohm", "Ohm"]].map(commonUnit)).toEqual(["ms", "uA", "V", "Ω"]);
});

test("words and channels are no units", () => {
  expect(["red", "V1", "dV", "st", "am", "", "/", "constructor"].filter(isUnit)).toEqual([]);
});

test("a shifted number is the one that would have been written", () => {
  expect(998.2 / 1000).not.toBe(0.9982);
  expect(shiftPoint("998.2", -3)).toBe(0.9982);
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 999 }), fc.stringMatching(/^\d{1,17}$/), (whole, fraction) => {
      expect(shiftPoint(`${whole}.${fraction}e2`, -5)).toBe(Number(`0.${String(whole).padStart(3, "0")}${fraction}`));
    }),
  );
});

test.each([
  ["Voltage (V)", "V"],
  ["Level [digits]", "digits"],
  ["Ewe/V", "V"],
  ["<I>/mA", "mA"],
  ["T / K", "K"],
  ["Capacity/mA.h", "mA.h"],
  ["Re(Z)/Ohm", "Ohm"],
  ["Temp_degC", "degC"],
  ["Temp_C", "C"],
  ["time_s", "s"],
  ["freq_kHz", "kHz"],
  ["Speed m/s", "m/s"],
  ["Temp, °C", "°C"],
  ["Humidity %", "%"],
  ["U in V", "V"],
  ["x in µm", "µm"],
  ["Temperatur in Grad Celsius", "Grad Celsius"],
  ["Torque in-lb", "in-lb"],
  ["Power_MW", "MW"],
])("the name %s gives the unit %s", (name, unit) => {
  expect(unitInName(name)).toBe(unit);
});

test("other names give none", () => {
  const names = "ox/red|S/N|DUT P/N|dQ/dV|km/h|Date/Time|Phase A|ch_A|V_in|T_min|error_count|flow_l_per_min|dose_mg_kg";
  expect(
    [
      ...names.split("|"),
      "Response (Trigger)",
      "data[3]",
      "V(out)/V(in)",
      "Current (A) [filt]",
      "Current (A) [bwd] [filt]",
      "Viable cells/mL",
    ].filter(unitInName),
  ).toEqual([]);
  expect(["AIR_MV", "TIME_MS", "PM-2.5 1-Hr MC", "nmole/L"].filter(unitInName)).toEqual([]);
});

test("a number that is brought to another prefix is the one that would be written in it", () => {
  const digits = fc.integer({ min: -8_999_999, max: 8_999_999 });
  fc.assert(
    fc.property(digits, fc.nat(9), fc.integer({ min: -12, max: 12 }), (whole, decimals, shift) => {
      expect(scalerOf(shift)(Number(`${whole}e-${decimals}`))).toBe(Number(`${whole}e${shift - decimals}`));
    }),
  );
});
