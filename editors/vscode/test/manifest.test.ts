// The built manifest, against what irlens takes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type manifest from "../package.json";

type Keys = Record<string, { markdownDescription?: string }>;
type Debugger = (typeof manifest.contributes.debuggers)[number] & {
  configurationAttributes: Record<"launch" | "attach", { properties: Keys }>;
};

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
const built = JSON.parse(read("../out/package.json")) as { contributes: { debuggers: [Debugger] } };
const [irlens] = built.contributes.debuggers;

const readings = read("../../../src/server/launch_keys.c").matchAll(
  /(?:reader|arguments),\s*"(\w+)"/g,
);
const taken = [...new Set([...readings].map((match) => match[1]))].sort();

for (const request of ["launch", "attach"] as const) {
  await test(`${request} offers and documents exactly the keys that irlens takes`, () => {
    const keys = irlens.configurationAttributes[request].properties;
    assert.deepEqual(Object.keys(keys).sort(), taken);
    for (const [name, key] of Object.entries(keys)) assert.ok(key.markdownDescription, name);
  });
}

await test("snippets use only those keys", () => {
  const bodies = irlens.configurationSnippets.map((snippet) => snippet.body);
  for (const body of [...bodies, ...irlens.initialConfigurations])
    for (const key of Object.keys(body))
      assert.ok([...taken, "type", "request", "name"].includes(key), `${body.name}: ${key}`);
});
