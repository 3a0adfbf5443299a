// Where the extension's tabs go.
import * as vscode from "vscode";

export function uriOf(tab: vscode.Tab): vscode.Uri | undefined {
  return tab.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function tabOf(uri: vscode.Uri): vscode.Tab | undefined {
  return allTabs().find((tab) => uriOf(tab)?.toString() === uri.toString());
}

/**
 * Brings forward the tab of `uri`. A new one goes beside the code; but "beside" means the active
 * group, so there would be another group each time that one of these tabs had been clicked.
 */
export async function reveal(uri: vscode.Uri, preview = false): Promise<void> {
  const groups = vscode.window.tabGroups.all.slice(1);
  const ours = groups.find(({ tabs }) =>
    tabs.some((tab) => uriOf(tab)?.scheme.startsWith("irlens")),
  );
  const group = tabOf(uri)?.group ?? ours;
  const viewColumn = group?.viewColumn ?? vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview });
}
