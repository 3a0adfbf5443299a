// Real VS Code, as code-server on loopback, with the .vsix installed and Chromium looking at it.
import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium, type Browser, type Page } from "playwright-core";

/** Of every wait. Only a hang takes this long. */
export const limitMs = 90_000;

/** For `once()`. */
export function withinLimit(): { signal: AbortSignal } {
  return { signal: AbortSignal.timeout(limitMs) };
}

export function fromEnvironment(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this with "make check-vscode"`);
  return value;
}

export function write(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

const settings = {
  "chat.disableAIFeatures": true,
  "debug.inlineValues": "off",
  "debug.internalConsoleOptions": "neverOpen",
  "debug.openDebug": "openOnDebugBreak",
  "debug.toolBarLocation": "docked",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "breadcrumbs.enabled": false,

  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.openSideBySideDirection": "down",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tree.enableStickyScroll": false,
};

function addressOf(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let said = "";
    for (const stream of [server.stdout, server.stderr])
      stream?.on("data", (chunk: Buffer) => {
        said += chunk.toString();
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(said)?.[1];
        if (address) resolve(address);
      });
    setTimeout(() => {
      reject(new Error(`code-server does not listen:\n${said}`));
    }, limitMs).unref();
    server.on("error", reject).on("exit", () => {
      reject(new Error(`code-server ended:\n${said}`));
    });
  });
}

export class Server {
  private readonly home = mkdtempSync(join(tmpdir(), "irlens-"));
  readonly workspace = join(this.home, "compiler");
  /** On the server's PATH. */
  readonly bin = join(this.home, "bin");
  private process: ChildProcess | undefined;
  private browser: Browser | undefined;

  async start(): Promise<Page> {
    write(join(this.home, "data/User/settings.json"), settings);
    // VS Code takes its environment from a login shell.
    write(join(this.home, ".profile"), 'PATH="$HOME/bin:$PATH"\n');
    const password = crypto.randomUUID();
    const address = await this.serve(password);
    const { stdout: found } = await promisify(execFile)("which", ["chromium"]);
    this.browser = await chromium.launch({
      executablePath: found.trim(),
      timeout: limitMs,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    const page = await this.browser.newPage();
    page.setDefaultTimeout(limitMs);
    await page.request.post(`${address}/login`, { form: { password }, timeout: limitMs });
    await page.goto(`${address}/?folder=${encodeURIComponent(this.workspace)}`, {
      waitUntil: "commit",
    });
    return page;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.process?.pid && this.process.exitCode === null) {
      process.kill(-this.process.pid, "SIGKILL"); // its whole group
      await once(this.process, "exit", withinLimit());
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  private async serve(password: string): Promise<string> {
    const prefix = fromEnvironment("IRLENS_TEST_CODE_SERVER");
    const node = join(prefix, "bin/node");
    const common = [
      join(prefix, "share/code-server/out/node/entry.js"),
      `--user-data-dir=${this.home}/data`,
      `--extensions-dir=${this.home}/extensions`,
    ];
    const env = {
      HOME: this.home,
      PATH: `${this.bin}:/usr/bin:/bin`,
      PASSWORD: password,
      EXTENSIONS_GALLERY: "{}",
    };
    const vsix = fromEnvironment("IRLENS_TEST_VSIX");
    await promisify(execFile)(node, [...common, "--install-extension", vsix], {
      env,
      timeout: limitMs,
    });
    const off = ["telemetry", "update-check", "workspace-trust", "proxy"];
    const options = ["--bind-addr=127.0.0.1:0", ...off.map((name) => `--disable-${name}`)];
    const tied = ["--pdeathsig", "TERM", node]; // so that an interrupted test leaves no server
    this.process = spawn("setpriv", [...tied, ...common, ...options], { env, detached: true });
    return addressOf(this.process);
  }
}
