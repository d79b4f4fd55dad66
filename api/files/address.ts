import type { AddressInfo } from "node:net";
import { noteListening } from "../../service/serving.ts";
import type { RouteGroup } from "../frame/routes.ts";

/** Tells routines' `run` programs where to fetch their files, for as long as the server answers. */
export const addressHooks: RouteGroup = (app, service) => {
  let withdraw = (): void => {};
  app.addHook("onListen", async () => {
    const { address, port } = app.server.address() as AddressInfo;
    const host = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
    withdraw = noteListening(service, `http://${host.includes(":") ? `[${host}]` : host}:${port}`);
  });
  app.addHook("preClose", async () => withdraw());
};
