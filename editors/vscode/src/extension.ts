// Each feature is a file that registers its own commands and views, and has a line here.
import * as vscode from "vscode";
import { registerAdapter } from "./adapter.ts";
import { Documents } from "./documents.ts";
import { Graphs } from "./graphs.ts";
import { registerOrigins } from "./origins.ts";
import { Passes } from "./passes.ts";
import { pickProcess } from "./processes.ts";
import { Program } from "./program.ts";
import { registerWarnings } from "./warnings.ts";

export function activate(context: vscode.ExtensionContext): void {
  const program = new Program();
  context.subscriptions.push(
    program,
    registerAdapter(context.extensionUri),
    registerWarnings(context.workspaceState),
    vscode.commands.registerCommand("irlens.pickProcess", pickProcess),
    new Documents(program),
    new Graphs(context.extensionUri, program),
    registerOrigins(),
    new Passes(),
  );
}
