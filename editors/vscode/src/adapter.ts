// Finding and starting the irlens program.
import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, resolve } from "node:path";
import * as vscode from "vscode";
import type { Message } from "./program.ts";

/** For a program that has failed to start to say why. */
const complaintMs = 10_000;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** @param bundled Where the extension has its own copy, if it was packaged with one. */
function findProgram(folder: vscode.WorkspaceFolder | undefined, bundled: string): string {
  const chosen = vscode.workspace.getConfiguration("irlens", folder).get<string>("path")?.trim();
  if (!chosen && existsSync(bundled)) return bundled;
  const setting = chosen || "irlens";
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

async function explain(title: string, problem: string): Promise<void> {
  const detail =
    `${problem}\n\nInstall irlens on the machine that has the workspace, ` +
    `or set irlens.path to a build that runs there.`;
  if (!(await vscode.window.showErrorMessage(title, { modal: true, detail }, "Set irlens.path")))
    return;
  // The setting belongs to a machine, so a remote window does not list it among the user's own.
  const page = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  await vscode.commands.executeCommand(`workbench.action.${page}`, { query: "irlens.path" });
}

/** VS Code drops an adapter's standard error, so the program is run once more to hear it. */
function complaintOf(program: string): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(program, { timeout: complaintMs }, (error, _, stderr) => {
      const ending = error?.signal ?? error?.code ?? 0;
      const how = typeof ending === "number" ? `exit code ${ending}` : ending;
      resolve(`${program} ended at once, with ${how}.\n${stderr.slice(0, 1000)}`.trim());
    });
    child.stdin?.end();
  });
}

/** Says so if irlens goes before it is asked to. */
function watchForExit(program: () => string): vscode.DebugAdapterTracker {
  let answered = false;
  let expected = false;
  const report = async () => {
    if (expected) return;
    expected = true;
    if (answered) void vscode.window.showErrorMessage("irlens has ended unexpectedly.");
    else await explain("irlens could not start", await complaintOf(program()));
  };
  return {
    onDidSendMessage: () => (answered = true),
    onWillReceiveMessage: ({ command }: Message) => (expected ||= command === "disconnect"),
    onError: () => void report(),
    onExit: () => void report(),
  };
}

/** @param root The extension's folder. */
export function registerAdapter(root: vscode.Uri): vscode.Disposable {
  const bundled = vscode.Uri.joinPath(root, "bin/irlens").fsPath;
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider("irlens", {
      // null has VS Code open launch.json, and undefined ends the attempt quietly.
      resolveDebugConfiguration(folder, configuration) {
        if (!configuration.request) return null;
        try {
          findProgram(folder, bundled);
        } catch (error) {
          void explain("irlens was not found", (error as Error).message);
          return undefined;
        }
        return { ...configuration, __irlensExtension: true };
      },
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory("irlens", {
      // Relative paths in a configuration, and its default `cwd`, follow irlens's own directory.
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const cwd = (workspaceFolder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
        const program = findProgram(workspaceFolder, bundled);
        return new vscode.DebugAdapterExecutable(program, [], { cwd });
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("irlens", {
      createDebugAdapterTracker: ({ workspaceFolder }) =>
        watchForExit(() => findProgram(workspaceFolder, bundled)),
    }),
  );
}
