// Read-only tabs for Show IR and Show Changes. Those in view follow the program from stop to stop.
import * as vscode from "vscode";
import { messageOf, place, textOf } from "./stop.ts";

/** A URI's path is the tab's title, and its query the expression that gives the text. */
const scheme = "irlens";

/** The row of the IR scope that is a diff already. */
const passChanges = "$changes";

interface Content {
  place: string | undefined; // where it was last asked for
  text: string; // the last that could be had
  problem?: string;
}

/** The file suffix that gives a value's text its colours. */
async function suffixFor(expression: string): Promise<string> {
  const type = await textOf(`$type(${expression})`);
  if (type.includes("mlir::")) return "mlir";
  return type.includes("llvm::") ? "ll" : "py";
}

export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly contents = new Map<string, Content>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changes,
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    vscode.debug.onDidChangeActiveStackItem(this.refreshVisible.bind(this)),
    vscode.window.onDidChangeVisibleTextEditors(this.refreshVisible.bind(this)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === scheme) this.contents.delete(uri.query);
    }),
  );

  async showIr(expression: string): Promise<void> {
    if (expression === passChanges) return this.showChanges(expression);
    await this.show(`${expression}.${await suffixFor(expression)}`, `$ir(${expression})`);
  }

  async showChanges(expression: string): Promise<void> {
    const query = expression === passChanges ? `$ir(${passChanges})` : `$diff(${expression})`;
    await this.show(`${expression}.diff`, query);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const content = this.contents.get(uri.query);
    if (!content) return "<shown again at the next stop>";
    return content.problem
      ? `<not available here: ${content.problem}>\n\n${content.text}`
      : content.text || "<no changes>";
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async show(title: string, query: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `/${title.replace(/[/\\]/g, "_")}`, query });
    this.contents.set(query, { place: place(), text: await textOf(query) });
    this.changes.fire(uri);
    await vscode.window.showTextDocument(uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  private refreshVisible(): void {
    const here = place();
    for (const { uri } of vscode.window.visibleTextEditors.map((editor) => editor.document))
      if (here && uri.scheme === scheme && this.contents.get(uri.query)?.place !== here)
        void this.refresh(uri, here);
  }

  private async refresh(uri: vscode.Uri, here: string): Promise<void> {
    const content: Content = { place: here, text: this.contents.get(uri.query)?.text ?? "" };
    this.contents.set(uri.query, content);
    try {
      content.text = await textOf(uri.query);
    } catch (error) {
      if (place() !== here) return; // a step overtook the request
      content.problem = messageOf(error);
    }
    this.changes.fire(uri);
  }
}
