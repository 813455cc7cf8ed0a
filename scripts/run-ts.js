// Runs a TypeScript file, which Node 20 cannot do by itself: node scripts/run-ts.js <file> [arguments]
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
const bundle = new URL(`../.cache/run/${entry.replaceAll('/', '-')}.js`, import.meta.url);
await build({
  entryPoints: [entry],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(bundle.href);
