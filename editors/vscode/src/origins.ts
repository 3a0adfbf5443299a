// Rerun to Creation: the server restarts the program, and stops as the chosen op is made.
import * as vscode from "vscode";
import { expressionCommand } from "./commands.ts";

async function rerunToCreation(expression: string): Promise<void> {
  const session = vscode.debug.activeDebugSession;
  const frame = vscode.debug.activeStackItem;
  if (!session || !(frame instanceof vscode.DebugStackFrame)) {
    throw new Error("the program is not stopped");
  }
  await session.customRequest("irlens/rerunToCreation", { expression, frameId: frame.frameId });
}

export function registerOrigins(): vscode.Disposable {
  return expressionCommand(
    "irlens.rerunToCreation",
    "Cannot rerun to the creation of",
    rerunToCreation,
  );
}
