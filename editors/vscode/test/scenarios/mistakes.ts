// What a newcomer gets wrong first. Each mistake must be named where it will be seen.
import { join } from "node:path";
import {
  built,
  configuration,
  inWorkspace,
  installScript,
  useSettings,
  type Step,
} from "../scenario.ts";
import { write } from "../server.ts";
import type { Workbench } from "../workbench.ts";

write(inWorkspace("input.mlir"), "module {\n}\n");
write(inWorkspace("mine.views.json"), '// a comment is allowed\n{"version": 1, "wiews": []}\n');
write(inWorkspace("compile.py"), "print(1)\n");
write(inWorkspace("pass.cc"), "int main() {}\n");

const bare = configuration("No debug info", {
  program: join(built, "tests/programs/flow_bare"),
  views: ["mine.views.json"],
});
const notPrograms: [string, RegExp][] = [
  [configuration("A folder", { program: "${workspaceFolder}/" }), /is a folder.*executable/s],
  [configuration("A source file", { program: "pass.cc" }), /is a source file.*Build it/s],
  [configuration("A script", { program: "compile.py" }), /is a script.*python3/s],
];

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;

  await step("an MLIR file takes breakpoints", async () => {
    await vscode.open("input.mlir", 1);
    await vscode.see(".statusbar-item", /^\s*MLIR\s*$/);
    await vscode.breakAt("input.mlir", 1);
    await vscode.command("Remove All Breakpoints");
  });

  await step("a view file is checked against the schema", async () => {
    await vscode.open("mine.views.json", 2, 18);
    await vscode.see(".squiggly-warning");
    await page.keyboard.press("F8");
    await vscode.see(".marker-widget", "Property wiews is not allowed");
    await vscode.see(".peekview-title", "1 of 1 problem");
    await vscode.command("View: Close All Editors");
  });

  await step("a missing irlens is explained, and its setting is found", async () => {
    await useSettings(vscode, { "irlens.path": "my-irlens" });
    await vscode.launch(bare);
    await vscode.dialog(/no program named my-irlens on PATH/, "Set irlens.path");
    await vscode.see(".settings-editor .setting-item", /Irlens: Path/);
    await page.keyboard.press("Escape");
    await vscode.command("View: Close All Editors");
  });

  await step("an irlens that ends at once is explained", async () => {
    installScript("my-irlens", "echo 'libdw.so.1: cannot open shared object file' >&2; exit 127");
    await vscode.launch(bare);
    await vscode.dialog(/could not start.*exit code 127.*libdw\.so\.1/s, "Cancel");
    await vscode.ended();
    await useSettings(vscode, {});
  });

  await step("what is no program is named", async () => {
    for (const [name, advice] of notPrograms) {
      await vscode.launch(name);
      await vscode.dialog(advice, "Cancel");
      await vscode.ended();
    }
  });

  await step("warnings need no console", async () => {
    await vscode.launch(bare);
    await vscode.notified(/flow_bare has no debug info/);
    await vscode.notified(/mine\.views\.json.*wiews/);
    await vscode.ended();
  });
}
