// Finding and starting the irlens program.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, resolve } from "node:path";
import * as vscode from "vscode";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function findProgram(folder: vscode.WorkspaceFolder | undefined): string {
  const setting =
    vscode.workspace.getConfiguration("irlens", folder).get<string>("path")?.trim() || "irlens";
  if (!setting.includes("/") && setting !== "${workspaceFolder}") {
    const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
    const found = folders.map((each) => resolve(each, setting)).find(isProgram);
    if (found) return found;
    throw new Error(`There is no program named ${setting} on PATH.`);
  }
  const base = (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath ?? homedir();
  const path = resolve(
    base,
    setting.replace(/^(~|\$\{userHome\})(?=\/)/, homedir).replace("${workspaceFolder}", () => base),
  );
  if (isProgram(path)) return path;
  throw new Error(`The setting irlens.path names ${path}, which is not an executable file.`);
}

async function explain(problem: string): Promise<void> {
  const detail =
    `${problem}\n\nThis extension does not include irlens. Install it on the machine that has ` +
    `the workspace, with its Debian package or "make install", or set irlens.path to your build.`;
  const choice = await vscode.window.showErrorMessage(
    "irlens was not found",
    { modal: true, detail },
    "Set irlens.path",
  );
  if (choice) await vscode.commands.executeCommand("workbench.action.openSettings", "irlens.path");
}

export const configurationProvider: vscode.DebugConfigurationProvider = {
  // null has VS Code open launch.json, and undefined ends the attempt quietly.
  resolveDebugConfiguration(folder, configuration) {
    if (!configuration.request) return null;
    try {
      findProgram(folder);
    } catch (error) {
      void explain((error as Error).message);
      return undefined;
    }
    return configuration;
  },
};

export const adapterFactory: vscode.DebugAdapterDescriptorFactory = {
  // Relative paths in a configuration, and its default `cwd`, follow irlens's own directory.
  createDebugAdapterDescriptor({ workspaceFolder }) {
    const cwd = (workspaceFolder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
    return new vscode.DebugAdapterExecutable(findProgram(workspaceFolder), [], { cwd });
  },
};
