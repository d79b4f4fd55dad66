import { expect, test } from "vitest";
import { read, sketch } from "../support/read.ts";

// Small files in the manner of instruments and loggers, each with the one habit that its title names.

const DATA = "1,2.5,3.5\n2,4.5,5.5\n3,6.5,7.5\n";
const ROWS = "1|2.5|3.5 / 2|4.5|5.5 / 3|6.5|7.5";
const UNNAMED = `column_1|column_2|column_3 / ${ROWS}`;

async function expectTable(_, text, want) {
  const { tables } = await read(text);
  expect(tables.map(sketch)).toEqual([want]);
  expect((await read(text, { read: tables[0].detected })).tables.map(sketch), "with what was detected").toEqual([want]);
}

test.each([
  ["a banner is none", `Gain: 2\n>>> Begin scan now <<<\n${DATA.replaceAll(",", " ")}`, UNNAMED],
  ["a comment among settings is none", `##,Chart,A7\n#D,Points:,3,2026-01-13,2026-01-14\n${DATA}`, UNNAMED],
  ["types stand above the names", `DATETIME[hh:mm],SHORT[DEC],SHORT[DEC]\nt,D10,D11\n${DATA}`, `t|D10|D11 / ${ROWS}`],
  ["units stand above the names", `#--,degC,kPa\n#t,air,vpd\n${DATA}`, `t|air{degC}|vpd{kPa} / ${ROWS}`],
  ["units stand between the names", `t,T,T\n,degC,degC\n,in,out\n${DATA}`, `t|T in{degC}|T out{degC} / ${ROWS}`],
  [
    "ranges stand above the names",
    `Range,0 | 9,0 | 9\n,T1,T2\nSample,°C,°C\n${DATA}`,
    `Sample|T1{°C}|T2{°C} / ${ROWS}`,
  ],
  ["a report's title stands above", `Test report,Line 4,Ann\n,Volt,Amp\n${DATA}`, `column_1|Volt|Amp / ${ROWS}`],
  ["devices are numbered", `Device,Vth,Ion\n,V,A\n${DATA}`, `Device|Vth{V}|Ion{A} / ${ROWS}`],
  ["a unit has a hyphen", `t,v,M (N-m)\n${DATA}`, `t|v|M (N-m){N-m} / ${ROWS}`],
  ["brackets are full-width", `t,v（℃）,h（％）\n${DATA}`, `t|v（℃）{℃}|h（％）{%} / ${ROWS}`],
  [
    "limits stand between two halves of the names",
    `,,Width\nNominal,,5\nUpper limit,,9\nUnit,,mm\nNo,Load,\n${DATA}`,
    `No|Load|Width{mm} / ${ROWS}`,
  ],
  [
    "operators group the trials",
    `,Operator A,Operator B\nPart,Trial,Trial\n${DATA}`,
    `Part|Operator A Trial|Operator B Trial / ${ROWS}`,
  ],
  ["a short line with a date is none", `START,2026-01-13\n${DATA}`, UNNAMED],
  [
    "settings that give units are none",
    "Math,Off\nTrace Name,Trace1\nX Axis Units,Hz\nY Axis Units,dBm\nDATA\n5,1.5\n6,2.5\n7,3.5\n",
    "column_1|column_2 / 5|1.5 / 6|2.5 / 7|3.5",
  ],
  ["spaces part the names only", `"  Freq    Ampl  Bias"\n${DATA}`, `Freq|Ampl|Bias / ${ROWS}`],
  ["semicolons part the names only", `t;v;i\n${DATA}`, `t|v|i / ${ROWS}`],
  ["a title with a word for each column is none", `Bench sweep three\n${DATA}`, UNNAMED],
  ["a channel in brackets is no unit", `t,In (A1),Out (mbars)\n${DATA}`, `t|In (A1)|Out (mbars){mbars} / ${ROWS}`],
  ["the unit under test is no unit", `Unit:,Pump,Left\nt,v,i\n${DATA}`, `t|v|i / ${ROWS}`],
  ["the first names stand among the units", `,Vout,Iq\nDie,V,uA\n${DATA}`, `Die|Vout{V}|Iq{uA} / ${ROWS}`],
  ["units stand above tolerances", `n,v,i\n,V,mA\nTol +,1,1\nTol -,1,1\n${DATA}`, `n|v{V}|i{mA} / ${ROWS}`],
  ["a comment gives each column's type", `# Type=a,Type=b,Type=c\nn,v,i\n${DATA}`, `n|v|i / ${ROWS}`],
])("the header: %s", expectTable);

test.each([
  ["a first row with a gap and neighbours", "v,a,b\n,0,1\n4.5,31,2\n5.5,7,3\n", "v|a|b / ∅|0|1 / 4.5|31|2 / 5.5|7|3"],
  ["a total of grouped digits", 'k,n\na,"1,125"\nb,"1,300"\n,"2,425"\n', "k|n / a|1,125 / b|1,300"],
  [
    "a heading in the margin",
    `,t,v,i\n${DATA.replace(/.+/g, ",$&").replace(",3,", "2) Ramp\n,3,")}`,
    `t|v|i / ${ROWS}`,
  ],
  [
    "commas only within quotes",
    '1 "R1" "(N, +)" 849 851\n2 "R2" "(+, N)" 850 852\n3 "C1" "(N, -)" 362 359\n',
    "column_1|column_2|column_3|column_4|column_5 / 1|R1|(N, +)|849|851 / 2|R2|(+, N)|850|852 / 3|C1|(N, -)|362|359",
  ],
  ["dates whose year may be at either end", "d,v\n21/03/15,1\n21/03/16,2\n", "d|v / 21/03/15|1 / 21/03/16|2"],
])("the rows: %s", expectTable);

test.each([
  [
    "words first",
    "Model,X1\nOperator,Ann\nGain,2\nRate,10\n",
    "column_1|column_2 / Model|X1 / Operator|Ann / Gain|2 / Rate|10",
  ],
  [
    "in paragraphs",
    "Image;a7\nLive;68.2\nDead;3\n\nLogin;ann\nMode;fast\n",
    "column_1|column_2 / Image|a7 / Live|68.2 / Dead|3 / Login|ann / Mode|fast",
  ],
  ["with colons", "Serial: A17\nOperator: Ann Lee\nGain: 2\n", "column_1 / Serial: A17 / Operator: Ann Lee / Gain: 2"],
  ["but readings have a header", "Sample,Zn\nA,1\nB,n.d.\nC,2\n", "Sample|Zn / A|1 / B|n.d. / C|2"],
  ["and so do wells", "Well,Ct\nA1,20\nA2,Undetermined\nA3,low\n", "Well|Ct / A1|20 / A2|Undetermined / A3|low"],
])("only keys and values: %s", expectTable);

test.each([
  [
    "one space between them",
    "No Step        Value\n 1 Supply rail   3.3\n 2 Gain           10\n 3 Hum at 50 Hz  0.2\n",
    "No|Step|Value / 1|Supply rail|3.3 / 2|Gain|10 / 3|Hum at 50 Hz|0.2",
  ],
  [
    "a phrase and a gap in one row",
    " n  Kind Low  Area\n 1  BB   0.5  30.5\n 2  VB R      27.5\n 3  BV   0.7  17.5\n",
    "n|Kind|Low|Area / 1|BB|0.5|30.5 / 2|VB R|∅|27.5 / 3|BV|0.7|17.5",
  ],
])("aligned columns with spaces in their cells: %s", expectTable);
