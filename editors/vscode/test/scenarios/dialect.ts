// A dialect of the user's own, in examples/geo: the ways to open an op, and its location.
import assert from "node:assert/strict";
import { join } from "node:path";
import { built, configuration, copyToWorkspace, top, type Step } from "../scenario.ts";
import type { Workbench } from "../workbench.ts";

const lineOf = copyToWorkspace("examples/geo/geo.cc");
const inputLineOf = copyToWorkspace("examples/geo/points.mlir");
const lowering = lineOf("replaceOpWithNewOp<LLVM::ExtractValueOp>");
const geo = configuration("Own dialect", {
  program: join(built, "tests/programs/geo_19/geo"),
  args: ["${workspaceFolder}/points.mlir"],
  sourceMap: { [join(top, "examples/geo")]: "${workspaceFolder}" },
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;
  const field = () => vscode.row("field, value ");

  await step("an op of the dialect opens as MLIR", async () => {
    await vscode.breakAt("geo.cc", lowering);
    await vscode.launch(geo);
    await vscode.stoppedAt(lowering);
    await vscode.menu(await field(), "Show IR");
    await vscode.text("irlens:/field.mlir", /^%\w+ = .*geo\.field/);
  });

  await step("Show IR opens no second tab", async () => {
    await vscode.tabs("field.mlir").click();
    await vscode.menu(await field(), "Show IR");
    await vscode.menu(await vscode.row("op, value "), "Show IR");
    await vscode.text("irlens:/op.mlir", /geo\.field/);
    assert.equal(await vscode.tabs("field.mlir").count(), 1);
    assert.equal(await page.locator(".editor-group-container").count(), 2);
  });

  await step("a watch has the three commands", async () => {
    await (await vscode.see(".debug-viewlet .pane-header", "Watch")).hover();
    await vscode.click(".pane-header .action-label[aria-label='Add Expression']");
    await (await vscode.see(".debug-watch input")).fill("operands[0]");
    await page.keyboard.press("Enter");
    const watch = await vscode.see(".debug-watch .monaco-list-row", /operands\[0\].*%/);
    await vscode.menu(watch, "Show IR");
    await vscode.text("irlens:/operands", /%/);
    await vscode.menu(watch, "Show Changes");
    await vscode.text(".diff", /first time/);
    await vscode.menu(watch, "Show Graph");
    await vscode.graphStatus(/\d+ nodes?/);
    await vscode.menu(watch, "Remove All Expressions");
  });

  await step("all of a location leads to its line", async () => {
    await vscode.expand(await field());
    const location = await vscode.row("location, value ");
    const links = await location.locator(".value a.link").allTextContents();
    assert.deepEqual(links, [await location.locator(".value").textContent()]);
    await vscode.follow(location);
    await vscode.see(`.monaco-editor.focused[data-uri$="points.mlir"]`);
    await vscode.see(".statusbar-item", `Ln ${inputLineOf("%width = geo.field")},`);
  });
}
