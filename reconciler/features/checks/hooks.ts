/** The repository's pre-commit and commit-msg hooks, run as `git commit` would run them for a whole change. */
import { existsSync } from 'node:fs';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import type { Change } from '../../adapters/git/change.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import { git, type Repo } from '../../adapters/git/run.ts';
import { moveHeadOnly } from '../../adapters/git/work.ts';
import { shellQuote } from '../../adapters/tmux/script.ts';
import type { Croft } from '../../croft.ts';
import { runCommand } from '../runs/index.ts';
import { type Isolated, requireRepo, withoutPrepared, worktreeOf } from '../worktrees/index.ts';
import type { CheckResult } from './result.ts';

const HOOKS = ['pre-commit', 'commit-msg'];

/** What the hooks have made of a commit that they accept. */
export interface Accepted {
  tree: string;
  message: string;
}

/** Relative to the working tree, where `core.hooksPath` is. */
const hooksPath = (repo: Repo): Promise<string> => git(repo, ['rev-parse', '--git-path', 'hooks']);

/** In the person's checkout, or in the worktree that the work comes from. */
export async function hasHooks(croft: Croft, source: Isolated): Promise<boolean> {
  const repo = requireRepo(croft, source.project);
  const path = await hooksPath(repo);
  const folders = [repo, worktreeOf(croft, source)].map(({ root }) => resolve(root, path));
  return folders.some((folder) => HOOKS.some((hook) => existsSync(join(folder, hook))));
}

/** Husky keeps its launchers in an ignored folder, which a checkout lacks unless `setup` installs them. */
async function lendHooks(repo: Repo, checkout: Repo): Promise<void> {
  const path = await hooksPath(checkout);
  if (!isAbsolute(path) && !existsSync(join(checkout.root, path)) && existsSync(join(repo.root, path)))
    await cp(join(repo.root, path), join(checkout.root, path), { recursive: true });
}

/** `checkout` is at the head of the change. The hooks see all of it staged, on its start. */
export async function runHooks(
  croft: Croft,
  checkout: Isolated,
  { start, head }: Change,
  message: string,
  signal: AbortSignal,
): Promise<Accepted | { refusal: CheckResult }> {
  const worktree = worktreeOf(croft, checkout);
  const messageFile = gitPath(worktree.root, 'COMMIT_EDITMSG');
  await lendHooks(requireRepo(croft, checkout.project), worktree);
  // It quotes the agent, and the machine's other users may be able to read the repository.
  await writeFile(messageFile, `${message}\n`, { mode: 0o600 });
  await moveHeadOnly(worktree, start);
  for (const hook of HOOKS) {
    const args = hook === 'commit-msg' ? ` -- ${shellQuote(messageFile)}` : '';
    const ran = await runCommand(croft, checkout, `GIT_EDITOR=: git hook run --ignore-missing ${hook}${args}`, signal);
    if (ran.failure !== undefined) return { refusal: { kind: 'hook', command: hook, ...ran } };
  }
  const tree = await withoutPrepared(worktree, start, await git(worktree, ['write-tree']));
  await moveHeadOnly(worktree, head);
  return { tree, message: (await readFile(messageFile, 'utf8')).trim() };
}
