// All that the page may import from the server's code.

export type { LessonSummary } from "../../service/datasets/teach.ts";
export type { Excerpt, Trial } from "../../service/datasets/trial.ts";
export type { NewPanel, Panel, PanelChanges } from "../../service/plots/panels.ts";
export type { ResultPage, ResultQuery } from "../../service/results/results.ts";
export type { TableQuery } from "../../service/tables/list.ts";
export type { PropertyMatches } from "../../service/tables/properties.ts";
export type { ArrivalList, Loss, RejectPage, RoutineList, Run, RunPage, SqlResult, Uploaded } from "../v1/schemas.ts";
export type { DownloadRequest } from "./downloads.ts";
