/** Starts the agent of app/midturn as release 3fb738c did, with no help from today's Croft. */
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { zipSync } from 'fflate';
import type { Sandbox } from '../../support/sandbox.ts';
import { readPinned } from './backlog.ts';
import { socketOf } from './running.ts';
import { encoded } from './stored.ts';

interface Launch {
  args: string[];
  env: Record<string, string>;
  label: { id: string; cwd: string };
  /** Croft's plugin for Claude Code, which the release kept as an archive. */
  mod: { path: string; files: Record<string, string> };
}

/** The task's text is among the arguments, so the turn begins at once. Gives the pid. */
export async function startMidTurn(box: Sandbox) {
  const { args, env, label, mod }: Launch = readPinned(box, 'running.json');
  const { id, cwd } = label;
  const links = join(box.claude.configDir, 'projects');
  for (const dir of [links, env.CROFT_SIGNALS!, env.CROFT_GAUGES!]) mkdirSync(dir, { recursive: true });
  symlinkSync(box.path('app/.chats'), join(links, encoded(cwd)));
  const archived = Object.entries(mod.files).map(([file, text]) => [file, Buffer.from(text)]);
  box.write(mod.path, Buffer.from(zipSync(Object.fromEntries(archived))));

  const socket = socketOf(box.root);
  const tmux = (...command: string[]) =>
    execa('tmux', ['-u', '-L', socket, '-f', '/dev/null', ...command], { cwd: '/', env: box.env, extendEnv: false });
  // tmux takes no command that is as long as these arguments.
  const variables = Object.entries({ ...box.env, ...env }).map((pair) => pair.join('='));
  const words = ['/usr/bin/env', '-i', ...variables, box.env.CROFT_CLAUDE!, ...args];
  const script = join(box.dir, 'start.sh');
  box.write(script, `exec ${words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ')}\n`);
  const pane = `=${id}:`;
  await tmux('new-session', '-d', '-s', id, '-n', 'claude', '-x', '120', '-y', '40', '-c', cwd, '/bin/sh', script);
  await tmux('set-option', '-p', '-t', pane, 'remain-on-exit', 'on');
  await tmux('set-option', '-p', '-t', pane, '@croft', Buffer.from(JSON.stringify(label)).toString('base64url'));
  return Number((await tmux('display-message', '-p', '-t', pane, '#{pane_pid}')).stdout);
}
