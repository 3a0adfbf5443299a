// Read-only tabs of IR and of changes. Each shows what is true at the selected frame, or says that
// it does not: in its first line, by a mark on the tab, and by its faded text.
import * as vscode from "vscode";
import { expressionCommand, messageOf } from "./commands.ts";
import type { Printer, Program } from "./program.ts";
import { allTabs, reveal, tabOf, uriOf } from "./tabs.ts";

/**
 * A URI's path is the tab's title, and its query the expression that gives the text.
 * src/server/documents.c makes these too, for a Ctrl+click and for the frame of a pass.
 */
const scheme = "irlens";

/** Before the suffix, in the title of a tab that has the compiler's text. */
const compilerMark = " (compiler)";

/** The row of the IR scope that is a diff already. */
const passChanges = "$changes";

/** A step that is over by then does not make the text jump down for a warning, and back. */
const graceMs = 200;

interface Content {
  /** The last that could be had. */
  text?: string;
  /** The moment at which `text` was read, or at which `problem` kept it from being read. */
  moment?: string;
  problem?: string;
  /** The moment for which a request is under way. */
  asked?: string;
}

function uriFor(title: string, query: string): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${title.replace(/[/\\]/g, "_")}`, query });
}

function printerOf(uri: vscode.Uri): Printer {
  return uri.path.replace(/\.\w+$/, "").endsWith(compilerMark) ? "compiler" : "memory";
}

function withPrinter(uri: vscode.Uri, printer: Printer): vscode.Uri {
  const mark = printer === "compiler" ? compilerMark : "";
  return uri.with({ path: uri.path.replace(compilerMark, "").replace(/(?=\.\w+$)/, mark) });
}

/** The compiler's, while a tab of changes that uses it is open. */
function printerOfDiffs(): Printer {
  const diffs = allTabs()
    .flatMap((tab) => uriOf(tab) ?? [])
    .filter((uri) => uri.scheme === scheme && uri.path.endsWith(".diff"));
  return diffs.some((uri) => printerOf(uri) === "compiler") ? "compiler" : "memory";
}

function visibleEditors(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === scheme);
}

function isVisible(uri: vscode.Uri): boolean {
  return visibleEditors().some(({ document }) => document.uri.toString() === uri.toString());
}

export class Documents
  implements vscode.TextDocumentContentProvider, vscode.FileDecorationProvider, vscode.Disposable
{
  private readonly program: Program;
  private readonly contents = new Map<string, Content>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  readonly onDidChangeFileDecorations = this.changes.event;
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly subscriptions: vscode.Disposable;
  private seen: string | undefined;
  private grace: NodeJS.Timeout | undefined;

  constructor(program: Program) {
    this.program = program;
    program.keepTextsOf(printerOfDiffs());
    this.subscriptions = vscode.Disposable.from(
      vscode.window.tabGroups.onDidChangeTabs(() => {
        program.keepTextsOf(printerOfDiffs());
      }),
      this.changes,
      this.faded,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.window.registerFileDecorationProvider(this),
      program.onDidChange(this.follow.bind(this)),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.fade();
        this.refreshVisible();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === scheme) this.fade();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (!tabOf(uri)) this.contents.delete(uri.toString()); // or only its language has changed
      }),
      expressionCommand("irlens.showIr", "Cannot show", this.showIr.bind(this)),
      expressionCommand("irlens.showChanges", "Cannot show", this.showChanges.bind(this)),
      vscode.commands.registerCommand("irlens.useCompilerText", this.use.bind(this, "compiler")),
      vscode.commands.registerCommand("irlens.useMemoryText", this.use.bind(this, "memory")),
    );
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (!this.contents.has(uri.toString())) await this.refresh(uri); // VS Code has opened it
    const { text } = this.contentOf(uri);
    const warning = this.warningFor(uri);
    const shown = text === "" && uri.path.endsWith(".diff") ? "<no changes>" : (text ?? "");
    return warning ? `<${warning}>\n\n${shown}` : shown;
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const tooltip = uri.scheme === scheme ? this.warningFor(uri) : undefined;
    if (!tooltip) return undefined;
    return new vscode.FileDecoration("!", tooltip, new vscode.ThemeColor("list.warningForeground"));
  }

  dispose(): void {
    clearTimeout(this.grace);
    this.subscriptions.dispose();
  }

  private async showIr(expression: string): Promise<void> {
    const { irlensSuffix = "txt" } = await this.program.evaluate(expression, "watch");
    await this.show(uriFor(`${expression}.${irlensSuffix}`, `$ir(${expression})`));
  }

  private async showChanges(expression: string): Promise<void> {
    if (expression === passChanges) await this.showIr(expression);
    else await this.show(uriFor(`${expression}.diff`, `$diff(${expression})`));
  }

  /** Reads the text first, so that a bad expression opens no tab. */
  private async show(uri: vscode.Uri): Promise<void> {
    const { moment } = this.program;
    const text = await this.program.textOf(uri.query, printerOf(uri));
    this.contents.set(uri.toString(), { text, moment });
    this.redraw(uri);
    await reveal(uri);
  }

  /** Puts in place of a tab the one that has the other printer's text. */
  private async use(printer: Printer, clicked?: vscode.Uri): Promise<void> {
    const from = clicked ?? vscode.window.activeTextEditor?.document.uri;
    const tab = from && tabOf(from);
    if (!tab || from.scheme !== scheme || printerOf(from) === printer) return;
    const to = withPrinter(from, printer);
    const { viewColumn } = tabOf(to)?.group ?? tab.group;
    await vscode.window.showTextDocument(to, { viewColumn, preview: false });
    const old = tabOf(from);
    if (old) await vscode.window.tabGroups.close(old, true);
  }

  private contentOf(uri: vscode.Uri): Content {
    const content = this.contents.get(uri.toString()) ?? {};
    this.contents.set(uri.toString(), content);
    return content;
  }

  /** Undefined if the tab is current. */
  private warningFor(uri: vscode.Uri): string | undefined {
    const { text, moment, problem } = this.contents.get(uri.toString()) ?? {};
    const now = this.program.moment;
    if (now && moment === now) return problem && `not available here: ${problem}`;
    const why = now ? "it is being read" : this.program.absence;
    return text === undefined ? `not shown: ${why}` : `out of date: ${why}`;
  }

  private follow(): void {
    const now = this.program.moment ?? this.program.absence;
    if (now === this.seen) return;
    this.seen = now;
    const all = () => [...this.contents.keys()].map((key) => vscode.Uri.parse(key));
    // A hidden tab is marked at once, since it would come forward with the text that it has.
    // One whose frame has been selected again loses its mark.
    for (const uri of all()) if (!isVisible(uri) || !this.warningFor(uri)) this.redraw(uri);
    this.grace ??= setTimeout(() => {
      this.grace = undefined;
      for (const uri of all()) if (this.warningFor(uri)) this.redraw(uri);
    }, graceMs);
    this.refreshVisible();
  }

  private refreshVisible(): void {
    for (const { document } of visibleEditors()) void this.refresh(document.uri);
  }

  private async refresh(uri: vscode.Uri): Promise<void> {
    const content = this.contentOf(uri);
    const { moment } = this.program;
    if (!moment || content.moment === moment || content.asked === moment) return;
    content.asked = moment;
    let answer: Content;
    try {
      answer = { text: await this.program.textOf(uri.query, printerOf(uri)), problem: undefined };
    } catch (error) {
      answer = { problem: messageOf(error) };
    }
    if (content.asked === moment) content.asked = undefined;
    if (this.program.moment !== moment) return; // the program has moved on meanwhile
    Object.assign(content, answer, { moment });
    this.redraw(uri);
  }

  private redraw(uri: vscode.Uri): void {
    this.changes.fire(uri);
    this.fade();
  }

  private fade(): void {
    for (const editor of visibleEditors()) {
      const { uri, lineCount } = editor.document;
      const belowWarning = new vscode.Range(1, 0, lineCount, 0);
      editor.setDecorations(this.faded, this.warningFor(uri) ? [belowWarning] : []);
    }
  }
}
