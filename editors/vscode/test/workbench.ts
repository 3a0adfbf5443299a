// What a user does in VS Code. Each action waits for its effect, and says what it missed if it
// does not come.
import { setTimeout as pause } from "node:timers/promises";
import type { Frame, Locator, Page } from "playwright-core";
import { limitMs } from "./server.ts";

const attemptMs = 5000;

/** Calls `attempt` until it gives something. */
export async function until<T>(
  what: string,
  attempt: () => Promise<T | false | undefined>,
): Promise<T> {
  const deadline = Date.now() + limitMs;
  while (Date.now() < deadline) {
    const result = await attempt();
    if (result) return result;
    await pause(100);
  }
  throw new Error(`waited ${limitMs / 1000} s in vain for ${what}`);
}

/** For one attempt of `until`. */
export function appears(element: Locator): Promise<boolean> {
  return element.waitFor({ timeout: attemptMs }).then(
    () => true,
    () => false,
  );
}

export function exactly(text: string): RegExp {
  return new RegExp(`^${text.replace(/[^\w ]/g, "\\$&")}$`);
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

  /** The list closes if it loses the focus, which a graph may take late: so it is opened again. */
  async quickOpen(typed: string, entry: string | RegExp): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    const found = this.page.locator(".quick-input-list .monaco-icon-label", { hasText: entry });
    const soon = { timeout: attemptMs };
    await until(`${String(entry)} in the list for "${typed}"`, async () => {
      await this.page.keyboard.press("F1");
      try {
        await input.fill(typed, soon);
        await found.first().waitFor(soon);
      } catch {
        await this.page.keyboard.press("Escape");
        return false;
      }
      return true;
    });
    await found.first().click();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, exactly(title));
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
    const input = await this.see(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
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

  /** There while any session is alive. */
  private get sessions(): Locator {
    return this.page.locator(".activitybar [aria-label*='active session']").first();
  }

  async launch(configuration: string): Promise<void> {
    await this.quickOpen(`debug ${configuration}`, configuration);
  }

  async stop(): Promise<void> {
    await this.command("Debug: Stop");
    await this.ended();
  }

  async ended(): Promise<void> {
    await this.sessions.waitFor({ state: "detached" });
  }

  /** Undoes what a scenario has left, even one that failed. */
  async reset(): Promise<void> {
    await this.page.setViewportSize({ width: 1360, height: 1600 }); // a list has only rows in view
    await this.page.keyboard.press("Escape");
    if (await this.sessions.count()) await this.stop();
    await this.command("View: Close All Editors");
    await this.command("Remove All Breakpoints");
    await this.command("Notifications: Clear All Notifications");
  }

  /** Waits for a dialog that says `text`, and presses one of its buttons. */
  async dialog(text: string | RegExp, button: string): Promise<void> {
    await this.see(".monaco-dialog-box", text);
    await this.click(".monaco-dialog-box .monaco-button", button);
    await this.page.locator(".monaco-dialog-box").waitFor({ state: "detached" });
  }

  async notified(text: string | RegExp): Promise<void> {
    await this.see(".notification-list-item-message", text);
  }

  /** The tabs whose title starts with `title`. */
  tabs(title: string): Locator {
    return this.page.locator(`.tabs-container .tab[aria-label^=${JSON.stringify(title)}]`);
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
    await row.locator(".name, .label-name").first().click({ button: "right" });
    // A menu ignores clicks for a moment after it opens, but not keys.
    await (await this.see(".monaco-menu .action-item", item)).hover();
    await this.see(".monaco-menu .action-item.focused", item);
    await this.page.keyboard.press("Enter");
  }

  /** What is in view in the editor of a URI that has `uri` in it. */
  async textNow(uri: string): Promise<string> {
    const lines = this.page.locator(`.monaco-editor[data-uri*="${uri}"] .view-line`);
    const text = await lines.evaluateAll((all) =>
      all
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((line) => line.textContent)
        .join("\n"),
    );
    return text.replaceAll("\u00a0", " ");
  }

  /** Waits until that editor shows `pattern`. */
  async text(uri: string, pattern: RegExp): Promise<void> {
    let text = "";
    await until(`${String(pattern)} in ${uri}`, async () =>
      pattern.test((text = await this.textNow(uri))),
    ).catch((error: unknown) => {
      throw new Error(`${String(error)}, which reads:\n${text}`);
    });
  }

  /** Waits for the line above a graph to say `text`. */
  async graphStatus(text: RegExp): Promise<void> {
    await until(`a graph that says ${String(text)}`, async () => {
      for (const frame of this.page.frames().slice(1))
        if (
          await frame
            .locator("#status", { hasText: text })
            .count()
            .catch(() => 0)
        )
          return true;
      return false;
    });
  }

  /** Follows the link of a value, with a Ctrl+click at its start. */
  async follow(row: Locator): Promise<void> {
    const link = row.locator(".value a").first();
    await link.click({ modifiers: ["Control"], position: { x: 4, y: 6 } });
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
