import { type Fault, UserError } from "../../table/errors.ts";

/** Adds a place to the faults that lack it. */
export async function locate<Result>(
  place: Pick<Fault, "file" | "part">,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError({
      ...place,
      ...error.fault,
      others: error.fault.others?.map((other) => ({ ...place, ...other })),
    });
  }
}
