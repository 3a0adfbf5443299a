// What a user does in VS Code. Each step waits for its effect, however long that takes.
import { setTimeout as pause } from "node:timers/promises";
import type { Frame, Locator, Page } from "playwright-core";
import { hangMs } from "./server.ts";

/** Calls `attempt` until it gives something. */
export async function until<T>(
  what: string,
  attempt: () => Promise<T | false | undefined>,
): Promise<T> {
  const deadline = Date.now() + hangMs;
  while (Date.now() < deadline) {
    const result = await attempt();
    if (result) return result;
    await pause(100);
  }
  throw new Error(`waited in vain for ${what}`);
}

/** For one attempt of `until`. */
export function appears(element: Locator): Promise<boolean> {
  return element.waitFor({ timeout: 5000 }).then(
    () => true,
    () => false,
  );
}

interface Point {
  x: number;
  y: number;
}

export async function boxOf(element: Locator): Promise<Point & { width: number; height: number }> {
  return until("an element to be laid out", async () => (await element.boundingBox()) ?? false);
}

export class Workbench {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  async see(selector: string, text?: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async click(selector: string, text?: string | RegExp): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  /** Types into the list that is open at the top, and takes the entry that has `entry` in it. */
  async pick(typed: string, entry: string | RegExp): Promise<void> {
    await (await this.see(".quick-input-box input")).fill(typed);
    await this.click(".quick-input-list .monaco-icon-label", entry);
  }

  async quickOpen(typed: string, entry: string | RegExp): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(typed, entry);
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, new RegExp(`^${title}$`));
  }

  /** A command's key does nothing until the palette lists it. An open palette is not refreshed. */
  async awaitCommand(title: string): Promise<void> {
    const entry = this.page.locator(".quick-input-list .monaco-icon-label", { hasText: title });
    await until(`the command ${title}`, async () => {
      await this.page.keyboard.press("F1");
      await (await this.see(".quick-input-box input")).fill(`>${title}`);
      const listed = await appears(entry.first());
      await this.page.keyboard.press("Escape");
      await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
      return listed;
    });
  }

  async answer(prompt: string, text: string): Promise<void> {
    await this.see(".quick-input-message", prompt);
    await (await this.see(".quick-input-box input")).fill(text);
    await this.page.keyboard.press("Enter");
  }

  async open(file: string, line: number, column = 1): Promise<void> {
    await this.quickOpen(`${file}:${line}:${column}`, file.replace(/.*\//, ""));
    // If the file was open already, only these show that keys reach it again.
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.see(`.monaco-editor.focused[data-uri$="${file}"]`);
    await this.see(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  async breakAt(file: string, line: number): Promise<void> {
    await this.open(file, line);
    await this.page.keyboard.press("F9");
    await this.see(".glyph-margin-widgets [class*=codicon-debug-breakpoint]");
  }

  async stoppedAt(line: number): Promise<void> {
    await this.see(
      ".debug-call-stack .monaco-list-row[data-index='0'] .line-number",
      new RegExp(`^${line}\\b`),
    );
  }

  /** The row of the variables pane that reads `label`, which is "NAME, value VALUE". */
  async row(label: string): Promise<Locator> {
    const row = this.page
      .locator(`.debug-variables .monaco-list-row[aria-label^=${JSON.stringify(label)}]`)
      .first();
    await row.waitFor();
    return row;
  }

  /** A list has only the rows that are in view. Walking up from its end leaves this one on top. */
  async scrollTo(label: string): Promise<void> {
    await this.see(".debug-variables .monaco-list-row[aria-level='2']");
    await (await this.see(".debug-variables .monaco-list")).focus();
    await this.page.keyboard.press("End");
    const focused = this.page.locator(".debug-variables .monaco-list-row.focused");
    await until(label, async () => {
      await this.page.keyboard.press("ArrowUp");
      return (await focused.getAttribute("aria-label"))?.startsWith(label);
    });
  }

  async drag(from: Point, to: Point): Promise<void> {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y);
    await this.page.mouse.up();
  }

  /** Gives the variables most of a wider side bar. */
  async makeRoomForVariables(): Promise<void> {
    const header = (title: string) => this.see(".debug-viewlet .pane-header", title);
    for (const title of ["Watch", "Breakpoints"]) {
      await (await header(title)).locator("h3").click();
      await this.see(".debug-viewlet .pane-header[aria-expanded=false]", title);
    }
    const stack = await boxOf(await header("Call Stack"));
    await this.drag({ x: 200, y: stack.y }, { x: 200, y: 560 });
    await this.drag({ x: stack.x + stack.width + 1, y: 200 }, { x: 520, y: 200 });
  }

  async expand(row: Locator): Promise<void> {
    await row.locator(".monaco-tl-twistie").click();
    await row.and(this.page.locator("[aria-expanded=true]")).waitFor();
  }

  async menu(row: Locator, item: string): Promise<void> {
    await row.locator(".name").click({ button: "right" });
    // A menu ignores clicks for a moment after it opens, but not keys.
    await (await this.see(".monaco-menu .action-item", item)).hover();
    await this.see(".monaco-menu .action-item.focused", item);
    await this.page.keyboard.press("Enter");
  }

  /** Waits until the editor of a URI that has `uri` in it shows `pattern`. */
  async text(uri: string, pattern: RegExp): Promise<void> {
    const lines = this.page.locator(`.monaco-editor[data-uri*="${uri}"] .view-line`);
    await until(`${String(pattern)} in ${uri}`, async () => {
      const text = await lines.evaluateAll((all) =>
        all
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((line) => line.textContent)
          .join("\n"),
      );
      return pattern.test(text.replaceAll("\u00a0", " "));
    });
  }

  /** The page of the graph that has a node which reads `text`. */
  graphWith(text: string): Promise<Frame> {
    return until(`a graph with ${text}`, async () => {
      for (const frame of this.page.frames().slice(1)) {
        const nodes = frame
          .locator("#canvas:not(.stale) .node text")
          .getByText(text, { exact: true });
        if (await nodes.count().catch(() => 0)) return frame; // a frame may go while it is asked
      }
      return undefined;
    });
  }
}
