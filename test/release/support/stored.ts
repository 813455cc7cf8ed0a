/** Puts what the release stored on a scratch machine, with no help from today's Croft. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Sandbox } from '../../support/sandbox.ts';
import { CROFT } from './doors.ts';

const FIXTURES = fileURLToPath(new URL('../v1', import.meta.url));
const CHATS_BRANCH = 'croft-chats/laptop';

export const CHATS = {
  sky: 'b3487a88-5078-44af-ae31-5f3d9d996079',
  alloy: '73a5d50c-5ca5-4d91-9c9b-6e2e7a44f6b5',
  archived: '8356a067-5903-4f3e-8551-975c9a20a0a2',
  deployed: 'f14e21d4-1992-46fd-a3ea-13ead568523b',
  broken: '20bb6a3d-37e2-4932-acdd-67b70861c985',
};
export const MESSAGES = { answered: '01798275053524-44b890', waiting: '01798275110021-0227f4' };

export const fixture = (file: string, release = 'v1') => readFileSync(join(FIXTURES, '..', release, file), 'utf8');

/** Claude Code's name for the transcript folder of a directory. */
export const encoded = (dir: string) => dir.replace(/[^A-Za-z0-9]/g, '-');

/** Fills in the `{{placeholders}}` of a fixture's text. */
export function fillIn(box: Sandbox, text: string, more: Record<string, string> = {}) {
  const values: Record<string, string> = {
    root: box.root,
    encodedRoot: encoded(box.root),
    home: box.home,
    dir: box.dir,
    node: process.execPath,
    croft: CROFT,
    now: String(Date.now()),
    // Swedish writes a local day as YYYY-MM-DD.
    today: new Date().toLocaleDateString('sv'),
    ...more,
  };
  return text.replace(/\{\{(\w+)(?::(\w*))?\}\}/g, (placeholder, name: string, folder?: string) => {
    if (folder === undefined) return values[name] ?? placeholder;
    const { ino, birthtimeMs } = statSync(box.path(folder));
    return name === 'inode' ? String(ino) : `${ino}:${birthtimeMs}`;
  });
}

export const filled = (box: Sandbox, file: string, more?: Record<string, string>) => fillIn(box, fixture(file), more);

export function copyFixtures(box: Sandbox, from: string, to: string) {
  for (const file of readdirSync(join(FIXTURES, from), { recursive: true, encoding: 'utf8' })) {
    if (statSync(join(FIXTURES, from, file)).isFile()) box.write(join(to, file), filled(box, join(from, file)));
  }
}

/** A fresh clone of what the release pushed. */
export async function clonePushed(box: Sandbox) {
  const remote = join(box.dir, 'remote.git');
  await box.gitIn(box.dir, 'init', '--bare', '-b', 'main', remote);
  const input = fixture('remote.fast-export');
  await execa('git', ['fast-import', '--quiet'], { cwd: remote, input, env: box.env, extendEnv: false });
  await box.gitIn(box.dir, 'clone', remote, box.root);
}

/** The folders and refs of the machine that pushed, without its state. */
export async function layWorkspace(box: Sandbox) {
  await clonePushed(box);
  await box.git('update-ref', 'refs/croft/chats', `origin/${CHATS_BRANCH}`);
  await box.git('restore', '--overlay', '--source', 'refs/croft/chats', '.');
  for (const slug of readdirSync(box.root)) {
    if (box.exists(`${slug}/.chats`)) box.write(`${slug}/.chats/.restored`, '');
  }
}

/** The machine that pushed, just as the release left it. */
export async function layMachine(box: Sandbox) {
  await layWorkspace(box);
  copyFixtures(box, 'uncommitted', '.');
  copyFixtures(box, 'git-dir', '.git');
  // Its name must come from the state.
  delete box.env.CROFT_MACHINE;
}

/** As on a new disk: every file is there, and no path, inode or birth time is the same. */
export async function copyToNewDisk(box: Sandbox) {
  const copy = join(box.dir, 'copy');
  await execa('cp', ['-R', box.root, copy]);
  box.root = copy;
}
