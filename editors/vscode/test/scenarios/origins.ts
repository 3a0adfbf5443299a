// The history of an op: its origin row, and Rerun to Creation.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { built, configuration, copyToWorkspace, inWorkspace, top, type Step } from "../scenario.ts";
import { write } from "../server.ts";
import type { Workbench } from "../workbench.ts";

const lineOf = copyToWorkspace("tests/programs/mlir_origins.cc");
const inputLineOf = copyToWorkspace("tests/programs/origins.mlir");
const withHistory = configuration("With history", {
  program: join(built, "tests/programs/mlir_origins_19"),
  args: ["${workspaceFolder}/origins.mlir", "func.func(greedy),lower"],
  sourceMap: { [join(top, "tests/programs")]: "${workspaceFolder}" },
  functionBreakpoints: ["pass:lower"],
  history: true,
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;
  const watched = (text: RegExp) => vscode.see(".debug-watch .monaco-list-row", text);
  const stoppedFor = (text: string) => vscode.see(".pane:has(.debug-call-stack)", text);
  const secondShift = /^\$find.*arith\.shli\(/;
  const origin = /^origin.*made by pattern MulToShift in pass/;
  const itsLocation = new RegExp(`^\\$op\\.location.*mlir"?:${inputLineOf("%m = arith.muli")}:`);

  async function watch(expression: string): Promise<void> {
    await (await vscode.see(".debug-viewlet .pane-header", "Watch")).hover();
    await vscode.click(".pane-header .action-label[aria-label='Add Expression']");
    await (await vscode.see(".debug-watch input")).fill(expression);
    await page.keyboard.press("Enter");
  }

  async function reveal(parent: RegExp, child: RegExp): Promise<Locator> {
    await vscode.expand(await watched(parent));
    return watched(child);
  }

  await step("an origin links to the line that made the op", async () => {
    await vscode.launch(withHistory);
    await stoppedFor("before pass lower");
    await watch("$op.location");
    await watched(/^\$op\.location.*origins\.mlir/);
    await watch('$find($op, "shli")[1]');
    await vscode.follow(await reveal(secondShift, origin));
    await vscode.see(`.monaco-editor.focused[data-uri$="mlir_origins.cc"]`);
    await vscode.see(".statusbar-item", `Ln ${lineOf("STOP shift")},`);
  });

  await step("a rerun stops as that very op is made", async () => {
    await vscode.menu(await watched(secondShift), "Rerun to Creation");
    await stoppedFor("arith.shli created");
    await watched(itsLocation);
    await vscode.see(".debug-call-stack .monaco-list-row.selected", "MulToShift::matchAndRewrite");
  });

  await step("a variable that is no op is refused, and the session goes on", async () => {
    await vscode.menu(await vscode.row("rewriter, value "), "Rerun to Creation");
    await vscode.notified("Cannot rerun to the creation of rewriter: it is no op");
    await vscode.command("Notifications: Clear All Notifications");
  });

  await step("from a row of the origin, it goes to the op that came before", async () => {
    await watch("$origin($op)");
    const source = await reveal(/^\$origin.*MulToShift/, /^whileRewriting.*arith\.muli/);
    await vscode.menu(source, "Rerun to Creation");
    await stoppedFor("arith.muli created");
    await vscode.see(`.monaco-editor[data-uri$="origins.mlir"]`);
    await watched(itsLocation);
    await vscode.command("Debug: Continue");
    await stoppedFor("before pass lower");
  });

  await step("a run that differs says so, and goes on to the breakpoint", async () => {
    const input = inWorkspace("origins.mlir");
    write(input, readFileSync(input, "utf8").replace("constant 4", "constant 16"));
    await vscode.menu(await watched(secondShift), "Rerun to Creation");
    await vscode.notified("this run differs from the one before");
    await stoppedFor("before pass lower");
    await watched(/^\$origin.*made by the parser/);
    await vscode.menu(await watched(secondShift), "Remove All Expressions");
    await vscode.stop();
  });
}
