// The packaged extension in real VS Code. Each file of scenarios/ is a test of its own, and they
// share one VS Code, which is slow to start. IRLENS_TEST_SCENARIOS names those to run.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { configurations, inWorkspace, results, server, type Scenario } from "./scenario.ts";
import { limitMs, write } from "./server.ts";
import { Workbench } from "./workbench.ts";

const folder = join(import.meta.dirname, "scenarios");
const all = readdirSync(folder).map((file) => basename(file, ".ts"));
const names = process.env.IRLENS_TEST_SCENARIOS?.match(/\S+/g) ?? all;
const scenarios = new Map<string, Scenario>();
for (const name of names) {
  assert.ok(all.includes(name), `there is no scenario ${name}, only: ${all.join(" ")}`);
  const module = (await import(join(folder, `${name}.ts`))) as { default: Scenario };
  scenarios.set(name, module.default);
}
write(inWorkspace(".vscode/launch.json"), { configurations });
write(inWorkspace(".vscode/settings.json"), {});

let vscode: Workbench;
before(async () => {
  vscode = new Workbench(await server.start());
  const files = vscode.page.locator(".explorer-folders-view .monaco-list-row").first();
  await files.waitFor({ timeout: 3 * limitMs }); // loading is slower than anything that follows
  await vscode.awaitCommand("irlens: Stop at a Pass..."); // once the extension host runs
});
after(() => server.stop());

for (const [name, scenario] of scenarios)
  void test(name, async (context) => {
    let failure: string | undefined;
    await vscode.reset();
    await scenario(vscode, (title, run) =>
      context.test(title, { skip: failure }, async () => {
        failure = `"${title}" has failed`;
        try {
          await run();
          failure = undefined;
        } finally {
          const file = `${name}-${title.replace(/\W+/g, "-")}.png`;
          await vscode.page.screenshot({ path: join(results, file) });
        }
      }),
    );
  });
