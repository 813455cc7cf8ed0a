import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Resolved by the package's own name, which finds it from the sources and from any bundle in dist/ alike.
const require = createRequire(import.meta.url);

export const packageDir = dirname(require.resolve('croft/package.json'));
export const { version } = require('croft/package.json') as { version: string };

/** The script that `node` runs to be the `croft` command. */
export const cliScript = join(packageDir, 'dist', 'croft.js');

/** The process that holds one confined command, and the hook that holds an agent's own tools to the same policy. */
export const holderScript = join(packageDir, 'dist', 'holder.cjs');
export const guardScript = join(packageDir, 'dist', 'guard.cjs');

/** The process that holds another engine's pipes, and the MCP server that such an engine is given. */
export const acpScript = join(packageDir, 'dist', 'acp.cjs');
export const acpToolsScript = join(packageDir, 'dist', 'acp-tools.cjs');
