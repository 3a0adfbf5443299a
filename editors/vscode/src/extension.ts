import * as vscode from "vscode";
import { adapterFactory, configurationProvider } from "./adapter.ts";
import { Documents } from "./documents.ts";
import { Graphs } from "./graphs.ts";
import { pickProcess } from "./processes.ts";
import { chooseExpression, messageOf, type MenuTarget } from "./stop.ts";

function command(name: string, show: (expression: string) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (target?: MenuTarget) => {
    const expression = await chooseExpression(target);
    if (!expression) return;
    try {
      await show(expression);
    } catch (error) {
      // A notification makes links of Markdown's, and these texts can come from the program.
      const text = `Cannot show ${expression}: ${messageOf(error)}`.replaceAll("](", "] (");
      void vscode.window.showErrorMessage(text);
    }
  });
}

export function activate(context: vscode.ExtensionContext): void {
  const documents = new Documents();
  const graphs = new Graphs(context.extensionUri);
  context.subscriptions.push(
    documents,
    graphs,
    vscode.debug.registerDebugAdapterDescriptorFactory("irlens", adapterFactory),
    vscode.debug.registerDebugConfigurationProvider("irlens", configurationProvider),
    vscode.commands.registerCommand("irlens.pickProcess", pickProcess),
    command("irlens.showIr", (expression) => documents.showIr(expression)),
    command("irlens.showChanges", (expression) => documents.showChanges(expression)),
    command("irlens.showGraph", (expression) => graphs.show(expression)),
  );
}
