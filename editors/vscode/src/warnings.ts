// What irlens wants the user to mend, such as a mistake in a view file. The console has it too,
// but may be closed.
import * as vscode from "vscode";
import { withoutLinks } from "./commands.ts";

const mute = "Don't Show Again";
const mutedKey = "mutedWarnings";

/** @param state The workspace's. */
export function registerWarnings(state: vscode.Memento): vscode.Disposable {
  const muted = () => state.get<string[]>(mutedKey, []);
  return vscode.debug.onDidReceiveDebugSessionCustomEvent(async ({ session, event, body }) => {
    if (session.type !== "irlens" || event !== "irlensWarning") return;
    const { text } = body as { text: string };
    if (muted().includes(text)) return;
    if (await vscode.window.showWarningMessage(withoutLinks(text), mute))
      await state.update(mutedKey, [...muted(), text]);
  });
}
