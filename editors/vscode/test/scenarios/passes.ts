// A stock mlir-opt, which has no sources: the frame of a pass, and the Passes view.
import assert from "node:assert/strict";
import { configuration, copyToWorkspace, type Step } from "../scenario.ts";
import type { Workbench } from "../workbench.ts";

copyToWorkspace("tests/programs/passes.mlir");
const stock = configuration("Stock mlir-opt", {
  program: "/usr/lib/llvm-19/bin/mlir-opt",
  args: [
    "--mlir-disable-threading",
    "--pass-pipeline=builtin.module(func.func(cse),convert-scf-to-cf)",
    "passes.mlir",
  ],
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;
  const rows = ".pane:has(.pane-header[aria-label^=Passes]) .monaco-list-row";
  const pass = (text: RegExp) => vscode.see(rows, text);
  const topFrame = (text: string) =>
    vscode.see(".debug-call-stack .monaco-list-row[data-index='0']", text);

  await step("a run with no breakpoint lists its passes", async () => {
    await vscode.launch(stock);
    await vscode.command("View: Show Run and Debug");
    const header = await vscode.see(".pane-header", /^Passes/);
    if ((await header.getAttribute("aria-expanded")) === "false") await header.click();
    await pass(/cse on func\.func @fold\s*unchanged/);
    await pass(/cse on func\.func @twice\s*changed: \+\d+ -\d+ lines/);
    await pass(/convert-scf-to-cf on builtin\.module\s*changed/);
    await vscode.ended();
  });

  await step("a click opens the diff, after the end too", async () => {
    await vscode.command("Notifications: Clear All Notifications");
    await (await pass(/@twice/)).click();
    await vscode.text("irlens-pass:/cse", /^- +%\d+ = "arith\.muli/m);
  });

  await step("unchanged passes can be hidden", async () => {
    await vscode.click(".pane-header .action-label[aria-label='Hide Unchanged Passes']");
    await page.locator(rows, { hasText: "@fold" }).waitFor({ state: "detached" });
    await pass(/@twice/);
    await vscode.click(".pane-header .action-label[aria-label='Show Unchanged Passes']");
    await pass(/@fold/);
  });

  await step("the menu sets a breakpoint, whose frame has the IR as its source", async () => {
    await vscode.command("View: Close All Editors");
    await vscode.menu(await pass(/@twice/), "Stop After This Pass");
    await vscode.launch(stock);
    await topFrame("after pass cse on func.func @fold");
    await vscode.text("irlens:/%24op.mlir", /^"func\.func".*"fold"/);
    await vscode.row("pass, value cse");
    await vscode.command("Notifications: Clear All Notifications");
  });

  await step("an open diff follows from pass to pass", async () => {
    await vscode.menu(await vscode.row("changes, value no changes"), "Show Changes");
    await vscode.text("changes.diff", /^no changes$/);
    await vscode.command("Debug: Continue");
    await topFrame("after pass cse on func.func @twice");
    await vscode.text("changes.diff", /^- +%\d+ = "arith\.muli/m);
    await vscode.text("irlens:/%24op.mlir", /^"func\.func".*"twice"/);
    assert.equal(await vscode.tabs("$op.mlir").count(), 1);
  });

  await step("a breakpoint is chosen from a list", async () => {
    await vscode.command("Remove All Breakpoints");
    await vscode.command("irlens: Stop at a Pass...");
    await vscode.pick("Another", "Another pass");
    await vscode.answer("The name of a pass", "convert-*");
    await vscode.pick("Before", "Before it runs");
    await vscode.see(".debug-breakpoints .monaco-list-row", "pass:convert-*");
    await vscode.command("Debug: Continue");
    await topFrame("before pass convert-scf-to-cf");
    await pass(/convert-scf-to-cf on builtin\.module\s*running/);
    await vscode.stop();
    await pass(/convert-scf-to-cf on builtin\.module\s*did not finish/);
  });
}
