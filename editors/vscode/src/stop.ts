// Asking irlens about the frame that is selected.
import * as vscode from "vscode";

/** What VS Code passes to a command in the menu of a variable or a watch. */
export interface MenuTarget {
  variable?: { evaluateName?: string };
}

function selectedFrame(): vscode.DebugStackFrame | undefined {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame && item.session.type === "irlens"
    ? item
    : undefined;
}

/** Differs for every frame of every stop, as irlens's ids do. Undefined while the program runs. */
export function place(): string | undefined {
  const frame = selectedFrame();
  return frame && `${frame.session.id} ${frame.frameId}`;
}

/** The whole text of a built-in such as `$ir(x)`. */
export async function textOf(expression: string): Promise<string> {
  const frame = selectedFrame();
  if (!frame) throw new Error("no program is stopped in irlens");
  const request = { expression, frameId: frame.frameId, context: "clipboard" };
  const { result } = (await frame.session.customRequest("evaluate", request)) as { result: string };
  return result;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The row that was clicked; from the command palette, what the user types. */
export async function chooseExpression(target?: MenuTarget): Promise<string | undefined> {
  if (target?.variable?.evaluateName) return target.variable.evaluateName;
  const editor = vscode.window.activeTextEditor;
  const range = editor?.selection.isEmpty
    ? editor.document.getWordRangeAtPosition(editor.selection.active)
    : editor?.selection;
  const typed = await vscode.window.showInputBox({
    prompt: "An expression, such as stmt.value or $module",
    value: range && editor?.document.getText(range),
  });
  return typed?.trim();
}
