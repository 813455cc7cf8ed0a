/** Puts the tasks that release 3fb738c left on a scratch machine, with no help from today's Croft. */
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Sandbox } from '../../support/sandbox.ts';
import { fillIn, fixture } from './stored.ts';

const RELEASE = 'v2';

interface Checkout {
  dir: string;
  /** What differs from HEAD, ignored files too. Null is a file that was removed. */
  uncommitted: Record<string, string | null>;
}

interface Worktree extends Checkout {
  branch: string;
  /** The commit that is being merged in. */
  merging?: string;
}

interface Repository extends Checkout {
  name: string;
  config: string;
  exclude: string;
  origin?: string;
  worktrees: Worktree[];
}

/** What `croft tasks --json` of the release said of a task. */
export interface Listed {
  address: string;
  project: string;
  name: string;
  status: string;
  branch: string | null;
  head: string | null;
  chat: string | null;
  pr: string | null;
}

export const LISTED: Listed[] = JSON.parse(fixture('listed.json', RELEASE));

export const readPinned = (box: Sandbox, file: string) => JSON.parse(fillIn(box, fixture(file, RELEASE)));

/** The person's checkout of a project's repository. */
export const checkoutOf = (box: Sandbox, slug: string) => join(box.home, 'code', slug);
export const originOf = (box: Sandbox, slug: string) => join(box.home, 'remotes', `${slug}.git`);

function writeUncommitted(box: Sandbox, { dir, uncommitted }: Checkout) {
  for (const [file, text] of Object.entries(uncommitted)) {
    if (text === null) rmSync(join(dir, file));
    else box.write(join(dir, file), text);
  }
}

async function layRepository(box: Sandbox, repository: Repository) {
  const { name, dir, config, exclude, origin } = repository;
  await box.gitIn(box.dir, 'init', '-b', 'main', dir);
  box.write(join(dir, '.git/config'), config);
  box.write(join(dir, '.git/info/exclude'), exclude);
  const input = fixture(`git/${name}.fast-export`, RELEASE);
  await execa('git', ['fast-import', '--quiet'], { cwd: dir, input, env: box.env, extendEnv: false });
  // These refs only carry the objects that a record names and no branch holds.
  rmSync(join(dir, '.git/refs/dangling'), { recursive: true, force: true });
  await box.gitIn(dir, 'reset', '--hard');
  writeUncommitted(box, repository);
  if (origin === undefined) return;
  await box.gitIn(box.dir, 'init', '--bare', '-b', 'main', origin);
  await box.gitIn(dir, 'push', 'origin', 'refs/remotes/origin/*:refs/heads/*');
}

async function layWorktree(box: Sandbox, repository: Repository, worktree: Worktree) {
  const { dir, branch, merging } = worktree;
  await box.gitIn(repository.dir, 'worktree', 'add', dir, branch);
  if (merging !== undefined) {
    await execa('git', ['merge', '-m', 'Merge main', merging], {
      cwd: dir,
      env: box.env,
      extendEnv: false,
      reject: false,
    });
    await box.gitIn(dir, 'rev-parse', '--verify', 'MERGE_HEAD');
  }
  writeUncommitted(box, worktree);
}

/** The machine as it was when the release was killed, but with no process running. Its root must not exist yet. */
export async function layBacklog(box: Sandbox) {
  box.write(join(box.home, '.gitconfig'), '[user]\n\tname = Ada\n\temail = ada@example.com\n');
  const repositories: Repository[] = readPinned(box, 'git/repositories.json');
  for (const repository of repositories) {
    await layRepository(box, repository);
    for (const worktree of repository.worktrees) await layWorktree(box, repository, worktree);
  }
  for (const slug of new Set(LISTED.map(({ project }) => project))) {
    mkdirSync(box.path(`${slug}/.chats`), { recursive: true });
    cpSync(fileURLToPath(new URL(`../${RELEASE}/chats/${slug}`, import.meta.url)), box.path(`${slug}/.chats`), {
      recursive: true,
    });
  }
  for (const [file, content] of Object.entries(readPinned(box, 'state.json')))
    box.write(join('.git/croft', file), typeof content === 'string' ? content : JSON.stringify(content));
  for (const { dir } of repositories) await box.claude.trust(dir);
  // Its name must come from the state.
  delete box.env.CROFT_MACHINE;
}
