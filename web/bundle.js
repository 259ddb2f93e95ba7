// Bundles src/ into the texts that make compiles into the library and the program.
//
//   node bundle.js OUTPUT_DIR      where OUTPUT_DIR holds node_modules
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { argv } from "node:process";
import { fileURLToPath } from "node:url";

const sources = join(dirname(fileURLToPath(import.meta.url)), "src");
const output = resolve(argv[2]);
const modules = join(output, "node_modules");
const esbuild = createRequire(join(output, "package.json"))("esbuild");

function licenceOf(name) {
  const file = readdirSync(join(modules, name)).find((each) => /^licen[cs]e/i.test(each));
  return `${name}\n\n${readFileSync(join(modules, name, file), "utf8").trim()}\n`;
}

const licencesOf = (names) =>
  [...new Set(names)]
    .sort()
    .map(licenceOf)
    .join(`\n${"-".repeat(80)}\n\n`);

const bundled = [];

// A script ends with the licences of what it holds, since a page is passed around without the manual.
function bundle(entry, format) {
  const { outputFiles, metafile } = esbuild.buildSync({
    entryPoints: [join(sources, entry)],
    nodePaths: [modules],
    external: ["./editor.js"],
    target: ["chrome111", "firefox121", "safari16.4"],
    format,
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
  });
  const names = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  bundled.push(...names);
  return outputFiles[0].text + (names.length ? `/*\n${licencesOf(names)}*/\n` : "");
}

function write(path, text) {
  mkdirSync(dirname(join(output, path)), { recursive: true });
  writeFileSync(join(output, path), text);
}

const allowing = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const style = bundle("components/style.css");
const script = bundle("report/main.tsx", "iife");
write(
  "page/head.html",
  `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src ${allowing(style)}; script-src ${allowing(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
`,
);
write(
  "page/tail.html",
  `<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script>${script}</script>
</body>
</html>
`,
);

write("explorer/explorer.css", bundle("explorer/style.css"));
write("explorer/explorer.js", bundle("explorer/main.tsx", "esm"));
write("explorer/editor.js", bundle("explorer/editor.ts", "esm"));
for (const file of ["explorer/index.html", "explorer/icon.svg"])
  copyFileSync(join(sources, file), join(output, "explorer", basename(file)));

write("THIRD-PARTY-LICENSES", `heapsql's explorer and pages hold these libraries.\n\n${licencesOf(bundled)}`);
