// node build.ts VERSION PORTABLE FILE.vsix: puts the extension together in out/, and packages that.
// PORTABLE is the folder with the portable irlens and its licences.
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { copyFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import keys from "./launch-keys.json" with { type: "json" };
import manifest from "./package.json" with { type: "json" };

const [version, portable, target] = process.argv.slice(2);
if (!version || !portable || !target)
  throw new Error("usage: node build.ts VERSION PORTABLE FILE.vsix");
const portableFolder = resolve(portable);
const packagePath = resolve(target);
process.chdir(import.meta.dirname);

/** Bundles the code, and gives the files that went into it. */
async function bundle(): Promise<string[]> {
  const common = {
    absWorkingDir: process.cwd(),
    bundle: true,
    outdir: "out",
    target: "es2022",
    metafile: true,
  } as const;
  const host = await build({
    ...common,
    entryPoints: ["src/extension.ts", "src/layout.ts"],
    platform: "node",
    external: ["vscode"],
    outExtension: { ".js": ".cjs" },
  });
  const page = await build({ ...common, entryPoints: ["webview/page.ts", "webview/page.css"] });
  return Object.keys({ ...host.metafile.inputs, ...page.metafile.inputs });
}

function notices(inputs: string[]): string {
  const folders = inputs.flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const texts = [...new Set(folders)].map((folder) => {
    const about = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as typeof manifest;
    const licence = join(folder, "LICENSE");
    const text = existsSync(licence) ? readFileSync(licence, "utf8") : "";
    return `${about.name} ${about.version} (${about.license})\n\n${text}`;
  });
  const inViz =
    "@viz-js/viz contains Graphviz (EPL; source at https://graphviz.org) and Expat (MIT).\n";
  return [...texts, inViz].join("\n");
}

// Every key works in both requests, so they are written once.
function packagedManifest(): object {
  const configurationAttributes = { launch: { properties: keys }, attach: { properties: keys } };
  const debuggers = manifest.contributes.debuggers.map((each) => ({
    ...each,
    configurationAttributes,
  }));
  return {
    ...manifest,
    version,
    contributes: { ...manifest.contributes, debuggers },
    files: ["**"],
    type: undefined,
    dependencies: undefined,
    devDependencies: undefined,
  };
}

rmSync("out", { recursive: true, force: true });
writeFileSync("out/NOTICES.txt", notices(await bundle()));
writeFileSync("out/package.json", JSON.stringify(packagedManifest(), null, 2));
for (const file of ["README.md", "../../LICENSE", "../../protocol/views.schema.json"])
  copyFileSync(file, join("out", basename(file)));
for (const folder of ["bin", "licences"])
  cpSync(join(portableFolder, folder), join("out", folder), { recursive: true });
await createVSIX({
  target: "linux-x64",
  cwd: resolve("out"),
  packagePath,
  dependencies: false,
  allowMissingRepository: true,
});
