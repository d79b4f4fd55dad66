import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { test, visit } from "./browser.ts";

test("a real browser lets a named site read with a session's key, as Grafana does, and no other site", async () => {
  const site = createServer((_, response) => response.end("a dashboard")).listen(0, "127.0.0.1");
  onTestFinished(() => void site.close().closeAllConnections());
  await once(site, "listening");
  const [named, other] = ["127.0.0.1", "localhost"].map((host) => `http://${host}:${site.address().port}`);
  const { server, page, table } = await visit({ apiKey: "ours", allowOrigins: [named] });
  const id = await table("a.csv", "n,volts\n1,3.3\n");
  const session = (await server.call("POST", "/user/create-api-session", {})).body;
  page.removeAllListeners("request");

  async function exportFrom(origin: string) {
    await page.goto(origin);
    const init = {
      method: "POST",
      headers: { "content-type": "application/json", "x-ni-api-key": session.sessionKey.secret },
      body: JSON.stringify({ responseFormat: "CSV", columns: ["volts"] }),
    };
    const url = `${session.endpoint}/nidataframe/v1/tables/${id}/export-data`;
    return page.evaluate(([url, init]) => fetch(url, init).then((answer) => answer.text(), String), [url, init]);
  }
  expect(await exportFrom(named)).toBe('"volts"\r\n3.3\r\n');
  expect(await exportFrom(other)).toContain("Failed to fetch");
});
