// Builds the command into dist/, then the site into dist/site. Each part is skipped where nothing has changed.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildSite } from './build-site.js';

const top = fileURLToPath(new URL('..', import.meta.url));
const dist = join(top, 'dist');
const { dependencies } = JSON.parse(readFileSync(join(top, 'package.json'), 'utf8'));

async function compile(entry, options) {
  const common = { absWorkingDir: top, outdir: dist, platform: 'node', target: 'node20.19', write: false };
  const { outputFiles } = await build({ ...common, entryPoints: [`reconciler/doors/${entry}`], ...options });
  return outputFiles[0];
}

/** Tells esbuild that a module of Croft's can be left out where nothing of it is used. */
function resolveAsPure({ path, resolveDir }) {
  return path.endsWith('.ts') ? { path: join(resolveDir, path), sideEffects: false } : undefined;
}

const BUNDLE = {
  bundle: true,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: { js: "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
  minifyWhitespace: true,
  lineLimit: 200,
};

// One file, so that a running Croft cannot lose a part of itself to an upgrade. A module in it is set up only when it
// is first imported. Node loads it sooner as CommonJS than as an ES module, whole or in chunks.
const program = await compile('cli/main.ts', {
  ...BUNDLE,
  // The command names the program, so its own file changes with every build. Croft's caches go by that.
  entryNames: 'main-[hash]',
  // Loading hundreds of small library files would be most of a command's time, so all is bundled but for the
  // dependencies, which few commands need, and two native speed-ups that ws looks for and can do without.
  external: [...Object.keys(dependencies), 'bufferutil', 'utf-8-validate'],
  // The same parser as a module, without the Node build's look at process.env for every token.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
});
const command = await compile('cli/bin.ts', {
  entryNames: 'croft',
  define: { PROGRAM_FILE: JSON.stringify(`./${basename(program.path)}`) },
});
// These start for each run, command and tool call of a task, so they hold only what they use.
const lean = { name: 'lean', setup: (plugin) => plugin.onResolve({ filter: /^\./ }, resolveAsPure) };
const HELPERS = {
  holder: 'sandbox/holder.ts',
  guard: 'sandbox/guard.ts',
  acp: 'acp/main.ts',
  'acp-tools': 'acp/tools.ts',
};
const helpers = await Promise.all(
  Object.entries(HELPERS).map(([entryNames, entry]) =>
    compile(entry, { ...BUNDLE, entryNames, minify: true, plugins: [lean] }),
  ),
);
const outputs = [program, command, ...helpers];

mkdirSync(dist, { recursive: true });
for (const { path, text } of outputs)
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text, { mode: 0o755 });
const kept = [...outputs.map(({ path }) => basename(path)), 'site'];
for (const name of readdirSync(dist)) if (!kept.includes(name)) rmSync(join(dist, name), { recursive: true });

await buildSite();
