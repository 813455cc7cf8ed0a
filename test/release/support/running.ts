/** Starts bees/sky as the release did, with no help from today's Croft. */
import { createHash } from 'node:crypto';
import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { type Sandbox, until } from '../../support/sandbox.ts';
import { copyFixtures, encoded, filled } from './stored.ts';

const SESSION = 'bees-sky';
const PANE = `=${SESSION}:`;

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const compact = (json: string) => JSON.stringify(JSON.parse(json));

export function socketOf(root: string) {
  const { dev, ino } = statSync(root, { bigint: true });
  return `croft-${sha256(`${dev}:${ino}`).slice(0, 10)}`;
}

function labelOf(box: Sandbox) {
  const fingerprint = sha256(compact(filled(box, 'running/fingerprinted.json'))).slice(0, 16);
  return Buffer.from(compact(filled(box, 'running/label.json', { fingerprint }))).toString('base64url');
}

export async function startAsRelease(box: Sandbox) {
  const cwd = box.path('bees');
  const links = join(box.claude.configDir, 'projects');
  mkdirSync(links, { recursive: true });
  symlinkSync(join(cwd, '.chats'), join(links, encoded(cwd)));
  copyFixtures(box, 'running/git-dir', '.git');

  const tmux = async (...args: string[]) => {
    const server = ['-u', '-L', socketOf(box.root), '-f', '/dev/null'];
    return (await execa('tmux', [...server, ...args], { cwd: '/', env: box.env, extendEnv: false })).stdout;
  };
  const env = Object.entries({ ...box.env, TERM: 'screen-256color', PWD: cwd }).map((pair) => pair.join('='));
  const args: string[] = JSON.parse(filled(box, 'running/args.json'));
  const program = ['/usr/bin/env', '-i', ...env, box.env.CROFT_CLAUDE!, ...args];
  const label = labelOf(box);
  await tmux('new-session', '-d', '-s', SESSION, '-n', 'claude', '-x', '120', '-y', '40', '-c', cwd, ...program);
  await tmux('set-option', '-p', '-t', PANE, 'remain-on-exit', 'on');
  await tmux('set-option', '-p', '-t', PANE, '@croft', label);

  const pid = Number(await tmux('display-message', '-p', '-t', PANE, '#{pane_pid}'));
  await until(async () => (await tmux('capture-pane', '-p', '-t', PANE)).includes('echo: The word is APPLE'));
  return {
    pid,
    livePids: async () => tmux('list-panes', '-a', '-f', '#{!=:#{pane_dead},1}', '-F', '#{pane_pid}'),
    /** Sends a prompt as a person at its terminal would. Just after start-up Claude Code may drop the Enter. */
    type: async (text: string) => {
      await tmux('send-keys', '-t', PANE, '-l', text);
      await until(async () => {
        await tmux('send-keys', '-t', PANE, 'Enter');
        return box.claude.requests.some(({ prompt }) => prompt.includes(text));
      });
    },
  };
}
