// g++ passes through a function's closing brace on the way to its later declarations.
import { join } from "node:path";
import { built, configuration, copyToWorkspace, top, type Step } from "../scenario.ts";
import type { Workbench } from "../workbench.ts";

const lineOf = copyToWorkspace("tests/programs/lifetimes.cc");
const program = configuration("Lifetimes", {
  program: join(built, "tests/programs/lifetimes_gcc"),
  sourceMap: { [join(top, "tests/programs")]: "${workspaceFolder}" },
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  await step("a local that is still to come is not read", async () => {
    const start = lineOf("// STOP start");
    await vscode.breakAt("lifetimes.cc", start);
    await vscode.launch(program);
    await vscode.stoppedAt(start);
    await vscode.command("Debug: Step Over");
    await vscode.stoppedAt(lineOf("// STOP brace"));
    await vscode.row("early, value {id");
    await vscode.row("late, value <not yet initialised>");
  });
}
