// Show IR and Show Changes switch to the text that the compiler itself prints.
import assert from "node:assert/strict";
import { configuration, copyToWorkspace, type Step } from "../scenario.ts";
import { until, type Workbench } from "../workbench.ts";

copyToWorkspace("tests/programs/passes.mlir");
const stock = configuration("Printers", {
  program: "/usr/lib/llvm-19/bin/mlir-opt",
  args: [
    "--mlir-disable-threading",
    "--pass-pipeline=builtin.module(func.func(cse))",
    "passes.mlir",
  ],
  functionBreakpoints: ["after-pass:cse"],
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const press = (button: string) =>
    vscode.click(`.editor-group-container.active .action-label[aria-label^="${button}"]`);

  await step("the IR switches to the dialect's syntax, and back", async () => {
    await vscode.launch(stock);
    await vscode.text("op.mlir", /^"func\.func"/);
    await press("Use the Compiler's Text");
    await vscode.text("op%20%28compiler%29.mlir", /^func\.func @fold\(\)/);
    await until("the old tab to close", async () => !(await vscode.tabs("$op.mlir").count()));
    await press("Use the Text Read from Memory");
    await vscode.text("op.mlir", /^"func\.func"/);
  });

  await step("so do the changes of the next pass", async () => {
    const changes = "changes%20%28compiler%29.diff";
    await vscode.menu(await vscode.row("changes, value "), "Show Changes");
    await vscode.tabs("$changes.diff").click();
    await press("Use the Compiler's Text");
    await vscode.text(changes, /^no changes$/);
    await vscode.tabs("$op.mlir").click();
    await vscode.command("Debug: Continue");
    await vscode.text(changes, /^- +%\d+ = arith\.muli %arg0, %arg0 : i32$/m);
    assert.equal(await vscode.tabs("$changes").count(), 1);
  });
}
