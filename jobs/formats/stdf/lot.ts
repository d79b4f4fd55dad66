// The records that describe a whole lot, as properties under the standard's names for their fields.
import type { Properties } from "../../../table/schema.ts";
import { propertiesOf, type ToUtc } from "../reports/tables.ts";
import type { Records } from "./records.ts";

const MIR_TEXTS =
  `LOT_ID PART_TYP NODE_NAM TSTR_TYP JOB_NAM JOB_REV SBLOT_ID OPER_NAM EXEC_TYP EXEC_VER TEST_COD TST_TEMP
  USER_TXT AUX_FILE PKG_TYP FAMLY_ID DATE_COD FACIL_ID FLOOR_ID PROC_ID OPER_FRQ SPEC_NAM SPEC_VER FLOW_ID SETUP_ID
  DSGN_REV ENG_ID ROM_COD SERL_NUM SUPR_NAM`.split(/\s+/);
const SDR_TEXTS = ["HAND", "CARD", "LOAD", "DIB", "CABL", "CONT", "LASR", "EXTR"].flatMap((equipment) => [
  `${equipment}_TYP`,
  `${equipment}_ID`,
]);
const [NO_BURN_TIME, NO_TIME] = [0xffff, 0xffffffff];

export function readTime(records: Records, toUtc: ToUtc): string | undefined {
  const seconds = records.u4();
  return seconds === 0 || seconds === NO_TIME ? undefined : new Date(toUtc(seconds * 1000)).toISOString();
}

function readTexts(records: Records, names: readonly string[]): Properties {
  return propertiesOf(Object.fromEntries(names.map((name) => [name, records.text()])));
}

export function readMir(records: Records, toUtc: ToUtc): Properties {
  const fixed = {
    SETUP_T: readTime(records, toUtc),
    START_T: readTime(records, toUtc),
    STAT_NUM: records.u1(),
    MODE_COD: records.character(),
    RTST_COD: records.character(),
    PROT_COD: records.character(),
    BURN_TIM: records.u2(NO_BURN_TIME),
    CMOD_COD: records.character(),
  };
  const burnTime = fixed.BURN_TIM === NO_BURN_TIME ? undefined : fixed.BURN_TIM;
  return { ...readTexts(records, MIR_TEXTS), ...propertiesOf({ ...fixed, BURN_TIM: burnTime }) };
}

export function readSdr(records: Records): Properties {
  records.skip(2);
  const siteCount = records.u1();
  records.skip(siteCount);
  return readTexts(records, SDR_TEXTS);
}

export function readMrr(records: Records, toUtc: ToUtc): Properties {
  const fixed = propertiesOf({ FINISH_T: readTime(records, toUtc), DISP_COD: records.character() });
  return { ...fixed, ...readTexts(records, ["USR_DESC", "EXC_DESC"]) };
}
