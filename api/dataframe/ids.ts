import { z } from "zod";
import type { Service } from "../../service/service.ts";
import { tableExists } from "../../service/tables/list.ts";
import { quote } from "../../table/errors.ts";
import { HttpError } from "../common/errors.ts";

export const BASE = "/nidataframe/v1";

export const tableParams = z.object({ id: z.string().describe("The table's id: 24 hex digits.") });

export function wellFormedId(given: string): string {
  if (/^[\da-f]{24}$/i.test(given)) return given.toLowerCase();
  const details = { name: "DataFrame.InvalidTableId", code: -255134, resourceType: "DataTable", resourceId: given };
  throw new HttpError(400, `${quote(given)} is an invalid table ID. An ID has 24 hex digits.`, details);
}

/** The id of a table that is there. The service would also take a name, which NI's routes do not. */
export function existingId(service: Service, given: string): string {
  const id = wellFormedId(given);
  if (tableExists(service, id)) return id;
  const details = { name: "DataFrame.TableNotFound", code: -255130, resourceType: "DataTable", resourceId: given };
  throw new HttpError(404, `There is no table ${quote(given)}.`, details);
}
