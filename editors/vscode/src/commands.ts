// What the commands of a variable's menu share.
import * as vscode from "vscode";

/** What VS Code passes to a command in the menu of a variable or a watch. */
interface MenuTarget {
  variable?: { evaluateName?: string };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A notification makes links of Markdown's, and its text can come from the program. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** The row that was clicked; from the command palette, what the user types. */
async function chooseExpression(target?: MenuTarget): Promise<string | undefined> {
  if (target?.variable?.evaluateName) return target.variable.evaluateName.trim();
  const editor = vscode.window.activeTextEditor;
  const range = editor?.selection.isEmpty
    ? editor.document.getWordRangeAtPosition(editor.selection.active)
    : editor?.selection;
  const typed = await vscode.window.showInputBox({
    prompt: "An expression, such as stmt.value or $module",
    value: range && editor?.document.getText(range),
    // A graph gets the focus back from the command palette late, which would close this box.
    ignoreFocusOut: true,
  });
  return typed?.trim();
}

/** Registers a command that works on an expression. If it fails, `failure` starts the message. */
export function expressionCommand(
  name: string,
  failure: string,
  run: (expression: string) => Promise<void>,
): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (target?: MenuTarget) => {
    const expression = await chooseExpression(target);
    if (!expression) return;
    try {
      await run(expression);
    } catch (error) {
      const text = `${failure} ${expression}: ${messageOf(error)}`;
      void vscode.window.showErrorMessage(withoutLinks(text));
    }
  });
}
