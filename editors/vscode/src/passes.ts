// The Passes view: the passes so far, what each did, and breakpoints on them.
import * as vscode from "vscode";
import { PassLog, type Pass, type PassEvent } from "./passLog.ts";
import { reveal } from "./tabs.ts";

/** Of the tab of one pass's diff, which never changes. The query is "RUN NUMBER". */
const scheme = "irlens-pass";

/** A longer list is cut into ranges, since VS Code is slow to fill a tree. */
const rangeSize = 500;
const redrawMs = 200;

/** Passes that follow each other. */
interface Range {
  passes: Pass[];
}

type Row = Pass | Range;

const icons: Record<Pass["verdict"], [icon: string, colour?: string]> = {
  running: ["debug-stackframe", "debugIcon.breakpointCurrentStackframeForeground"],
  changed: ["diff-modified", "charts.blue"],
  unchanged: ["dash", "disabledForeground"],
  "not compared": ["question"],
  "did not finish": ["error", "list.errorForeground"],
};

function summaryOf({ verdict, detail, failed }: Pass): string {
  return `${failed ? "failed, " : ""}${verdict}${detail ? `: ${detail}` : ""}`;
}

function isIdle(pass: Pass): boolean {
  return pass.verdict === "unchanged" && !pass.failed && pass.inner.every(isIdle);
}

function passItem(pass: Pass, hasRows: boolean): vscode.TreeItem {
  const { None, Expanded } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(pass.title, hasRows ? Expanded : None);
  const [icon, colour] = icons[pass.failed ? "did not finish" : pass.verdict];
  item.iconPath = new vscode.ThemeIcon(icon, colour && new vscode.ThemeColor(colour));
  item.description = summaryOf(pass);
  item.tooltip = `Pass ${pass.number}, ${pass.title}\n${item.description}`;
  item.contextValue = "pass";
  item.command = { command: "irlens.showPassChanges", title: "", arguments: [pass] };
  return item;
}

function rangeItem({ passes }: Range): vscode.TreeItem {
  const label = `passes ${passes[0]?.number ?? 0} to ${passes.at(-1)?.number ?? 0}`;
  const item = new vscode.TreeItem(label, vscode.TreeItemCollapsibleState.Collapsed);
  item.description = `${passes.filter((pass) => pass.verdict === "changed").length} changed`;
  return item;
}

function addBreakpoint(name: string): void {
  const same = vscode.debug.breakpoints.filter(
    (each) => each instanceof vscode.FunctionBreakpoint && each.functionName === name,
  );
  if (
    same.some((each) => each.enabled && !each.condition && !each.hitCondition && !each.logMessage)
  )
    return;
  vscode.debug.addBreakpoints([new vscode.FunctionBreakpoint(name)]);
}

export class Passes
  implements vscode.TreeDataProvider<Row>, vscode.TextDocumentContentProvider, vscode.Disposable
{
  /** Of the sessions that are alive. */
  private readonly logs = new Map<string, PassLog>();
  private shown = new PassLog(0);
  private runs = 0;
  private hidesUnchanged = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView("irlens.passes", { treeDataProvider: this });
  private readonly subscriptions = vscode.Disposable.from(
    this.changes,
    this.view,
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    vscode.debug.registerDebugAdapterTrackerFactory("irlens", {
      createDebugAdapterTracker: (session) => this.track(session),
    }),
    vscode.debug.onDidChangeActiveDebugSession((session) => {
      this.show(this.logs.get(session?.id ?? "") ?? this.shown);
    }),
    vscode.commands.registerCommand("irlens.showPassChanges", this.showChanges.bind(this)),
    vscode.commands.registerCommand("irlens.stopAtPass", this.chooseBreakpoint.bind(this)),
    vscode.commands.registerCommand("irlens.stopBeforePass", ({ name }: Pass) => {
      addBreakpoint(`pass:${name}`);
    }),
    vscode.commands.registerCommand("irlens.stopAfterPass", ({ name }: Pass) => {
      addBreakpoint(`after-pass:${name}`);
    }),
    vscode.commands.registerCommand("irlens.hideUnchangedPasses", this.filter.bind(this, true)),
    vscode.commands.registerCommand("irlens.showUnchangedPasses", this.filter.bind(this, false)),
  );

  getChildren(row?: Row): Row[] {
    if (row && "passes" in row) return row.passes;
    const all = row?.inner ?? this.shown.outermost;
    const passes = this.hidesUnchanged ? all.filter((pass) => !isIdle(pass)) : all;
    // The latest passes are never in a range.
    const rows: Row[] = [];
    let first = 0;
    for (; passes.length - first > rangeSize; first += rangeSize)
      rows.push({ passes: passes.slice(first, first + rangeSize) });
    return [...rows, ...passes.slice(first)];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const isRange = "passes" in row;
    const item = isRange ? rangeItem(row) : passItem(row, this.getChildren(row).length > 0);
    // An id keeps a row open or closed, and selected, while more passes come.
    const place = isRange ? `from ${row.passes[0]?.number ?? 0}` : row.number;
    item.id = `${this.shown.run} ${place}`;
    return item;
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const [run, number] = uri.query.split(" ").map(Number);
    const pass = run === this.shown.run ? this.shown.byNumber.get(number ?? 0) : undefined;
    if (!pass) return "<not shown: this pass was in an earlier run>";
    if (pass.verdict !== "changed") return `<${summaryOf(pass)}>`;
    return pass.diff ?? "<changed, but its diff has been dropped to make room for later ones>";
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  /** Follows the messages themselves, since they are in order and none comes after the end. */
  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    const end = () => {
      this.logs.get(session.id)?.end();
      this.logs.delete(session.id);
      this.redraw();
    };
    const take = ({ event, body }: { event?: string; body?: unknown }) => {
      if (event === "terminated" || event === "process") end();
      if (event === "process") {
        // There is one of these for each restart.
        const log = new PassLog(++this.runs);
        this.logs.set(session.id, log);
        this.show(log);
      } else if (event === "irlensPass") {
        this.logs.get(session.id)?.take(body as PassEvent);
        this.redraw();
      }
    };
    return { onDidSendMessage: take, onWillStopSession: end, onExit: end };
  }

  private show(log: PassLog): void {
    this.shown = log;
    this.redraw();
  }

  private redraw(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const { run, byNumber } = this.shown;
      const ended = ![...this.logs.values()].includes(this.shown);
      this.view.description = ended ? `run ${run}, ended` : `run ${run}`;
      void vscode.commands.executeCommand("setContext", "irlens.hasPasses", byNumber.size > 0);
      this.changes.fire(undefined);
    }, redrawMs);
  }

  private async filter(hidesUnchanged: boolean): Promise<void> {
    this.hidesUnchanged = hidesUnchanged;
    this.changes.fire(undefined);
    await vscode.commands.executeCommand("setContext", "irlens.hidesUnchanged", hidesUnchanged);
  }

  private async showChanges({ number, name, verdict }: Pass): Promise<void> {
    if (verdict === "running") {
      void vscode.window.showInformationMessage("This pass has not ended yet.");
      return;
    }
    const { run } = this.shown;
    const path = `/${name.replace(/[/\\]/g, "_")} (pass ${number} of run ${run}).diff`;
    await reveal(vscode.Uri.from({ scheme, path, query: `${run} ${number}` }), true);
  }

  private async chooseBreakpoint(): Promise<void> {
    const names = new Set([...this.shown.byNumber.values()].map((pass) => pass.name));
    const every = { label: "Every pass", name: "*" };
    const other = { label: "Another pass...", name: undefined, alwaysShow: true };
    const known = [...names].map((name) => ({ label: name, name }));
    const picked = await vscode.window.showQuickPick([every, ...known, other], {
      placeHolder: "The pass to stop at",
    });
    if (!picked) return;
    const prompt = "The name of a pass, in which * is any text";
    const name = picked.name ?? (await vscode.window.showInputBox({ prompt }))?.trim();
    if (!name) return;
    const when = await vscode.window.showQuickPick(
      [
        { label: "Before it runs", prefix: "pass:" },
        { label: "After it has run", prefix: "after-pass:" },
      ],
      { placeHolder: "When to stop" },
    );
    if (when) addBreakpoint(when.prefix + name);
  }
}
