// What a file of scenarios/ uses. As it is loaded, it puts its files in the workspace and declares
// its launch configurations. Its default export then plays the user.
import { chmodSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fromEnvironment, Server, write } from "./server.ts";
import { until, type Workbench } from "./workbench.ts";

/** Each step builds on the last, so it is skipped if that has failed. It leaves a screenshot. */
export type Step = (title: string, run: () => Promise<void>) => Promise<void>;
/** Starts with no session, tab, breakpoint or notification. */
export type Scenario = (vscode: Workbench, step: Step) => Promise<void>;

export const top = resolve(import.meta.dirname, "../../..");
export const built = fromEnvironment("IRLENS_TEST_BUILD");
export const results = join(built, "build/vscode");
export const server = new Server();
export const configurations: object[] = [];

export function inWorkspace(path: string): string {
  return join(server.workspace, path);
}

/** Copies a file of the source tree to the workspace. Gives the finder of a line by its text. */
export function copyToWorkspace(path: string): (text: string) => number {
  const source = readFileSync(join(top, path), "utf8");
  write(inWorkspace(basename(path)), source);
  return (text) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
}

/** Declares a launch configuration, and gives its name for Workbench.launch(). */
export function configuration(name: string, keys: object): string {
  configurations.push({ type: "irlens", request: "launch", name, ...keys });
  return name;
}

/** Puts a shell script on VS Code's PATH. */
export function installScript(name: string, commands: string): void {
  write(join(server.bin, name), `#!/bin/sh\n${commands}\n`);
  chmodSync(join(server.bin, name), 0o755);
}

/** Replaces the workspace's settings. With no irlens.path, the extension runs its own copy. */
export async function useSettings(vscode: Workbench, settings: object): Promise<void> {
  const title = crypto.randomUUID(); // which shows that the file has been read
  write(inWorkspace(".vscode/settings.json"), { ...settings, "window.title": title });
  await until("the new settings", async () => (await vscode.page.title()).includes(title));
}
