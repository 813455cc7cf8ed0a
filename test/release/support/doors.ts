/** The ways into Croft that test/support lacks. */
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll } from 'vitest';
import { WebSocket } from 'ws';
import { bearer } from '../../support/login.ts';
import { sandbox, type Sandbox, until } from '../../support/sandbox.ts';

/** Service files and running agents hold this path, so it is part of the promise. */
export const CROFT = fileURLToPath(new URL('../../../dist/croft.js', import.meta.url));

export const NO_CLAUDE = { CROFT_CLAUDE: 'claude-is-not-installed' };

/** A sandbox for all the tests of a file. Call it at the top level. */
export const sharedSandbox = (options: Parameters<typeof sandbox>[0]) =>
  sandbox({ ...options, onDone: (cleanUp) => afterAll(cleanUp) });

export async function connectMcp(box: Sandbox, ...flags: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CROFT, 'mcp', '--root', box.root, ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: box.env }));
  return client;
}

export async function connectWs(url: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`, { headers: bearer(url) });
  const messages: { type: string; project?: string }[] = [];
  socket.on('message', (data: Buffer) => messages.push(JSON.parse(data.toString())));
  await new Promise((resolve, reject) => socket.once('open', resolve).once('error', reject));
  return {
    messages,
    send: (message: object) => socket.send(JSON.stringify(message)),
    receives: (type: string, project?: string) =>
      until(() => {
        if (messages.some((each) => each.type === type && each.project === project)) return true;
        throw new Error(`/ws never sent ${type}`);
      }),
    close: () => socket.close(),
  };
}
