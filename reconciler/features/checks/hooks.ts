/** The repository's pre-commit and commit-msg hooks, run as `git commit` would run them for a whole change. */
import { constants, existsSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { git, type Repo } from '../../adapters/git/run.ts';
import { makeStandIn } from '../../adapters/git/stand-in.ts';
import { withOwnIndex } from '../../adapters/git/work.ts';
import { shellQuote } from '../../adapters/shell/quote.ts';
import { staysInside } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import { runCommand } from '../runs/index.ts';
import { type Isolated, requireRepo, worktreeRootOf, withoutPrepared, worktreeRepoOf } from '../worktrees/index.ts';
import type { Preparation } from './checkout.ts';
import type { CheckResult } from './result.ts';

const HOOKS = ['pre-commit', 'commit-msg'];

/** What the hooks have made of a commit that they accept. */
export interface Accepted {
  tree: string;
  message: string;
}

/** Relative to the working tree, where `core.hooksPath` is. */
export const hooksPath = (repo: Repo): Promise<string> => git(repo, ['rev-parse', '--git-path', 'hooks']);

const holdsHook = (folder: string): boolean => HOOKS.some((hook) => existsSync(join(folder, hook)));

/** In the person's checkout, or in the worktree that the work comes from. */
export async function hasHooks(croft: Croft, source: Isolated): Promise<boolean> {
  const repo = requireRepo(croft, source.project);
  const path = await hooksPath(repo);
  return (
    holdsHook(resolve(repo.root, path)) ||
    (!path.startsWith('.git/') && holdsHook(resolve(worktreeRootOf(source), path)))
  );
}

/** For a file that a hook may have replaced with a link or a pipe. */
const readLeft = (file: string): Promise<Buffer> =>
  readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });

/** Whether `setup` has installed some, as husky and lefthook do. */
export async function hasInstalledHooks(standIn: string): Promise<boolean> {
  if (!existsSync(standIn)) return false;
  return (
    holdsHook(join(standIn, 'hooks')) || /^\s*hooksPath\s*=/im.test(String(await readLeft(join(standIn, 'config'))))
  );
}

/** Husky keeps its launchers in an ignored folder, which a checkout lacks unless `setup` installs them. */
async function lendHooks(repo: Repo, top: string): Promise<void> {
  const path = await hooksPath(repo);
  const isLacking = !isAbsolute(path) && !path.startsWith('.git/') && !existsSync(join(top, path));
  if (isLacking && existsSync(join(repo.root, path)) && staysInside(top, path))
    await cp(join(repo.root, path), join(top, path), { recursive: true });
}

/** `head` with what the hooks have staged. No hook may change where a submodule is, or comes from. */
function applyStaged(worktree: Repo, head: string, patch: Buffer): Promise<string> {
  return withOwnIndex(worktree, async (options) => {
    await git(worktree, ['read-tree', head], options);
    const apply = ['apply', '--cached', '--whitespace=nowarn', '--exclude=.gitmodules'];
    if (patch.length > 0 && !/^(new |old )?(file )?mode 160000|^index \S+ 160000/m.test(String(patch)))
      await git(worktree, apply, { ...options, input: patch });
    return git(worktree, ['write-tree'], options);
  });
}

/** `checkout` is at the head of the change. The hooks see all of it staged, on its start, in a git folder of their own. */
export async function runHooks(
  croft: Croft,
  checkout: Isolated,
  { change: { start, head }, standIn, log, signal }: Preparation,
  message: string,
): Promise<Accepted | { refusal: CheckResult }> {
  const worktree = worktreeRepoOf(croft, checkout);
  if (!existsSync(standIn)) await makeStandIn(worktree, standIn);
  await lendHooks(requireRepo(croft, checkout.project), worktree.root);
  const messageFile = join(standIn, 'COMMIT_EDITMSG');
  const patchFile = join(standIn, 'staged.patch');
  await rm(messageFile, { force: true });
  await writeFile(messageFile, `${message}\n`);
  const run = 'GIT_EDITOR=: git hook run --ignore-missing';
  const scripts = {
    'pre-commit': `git -c core.hooksPath=/dev/null reset --quiet --soft ${start} -- && ${run} pre-commit`,
    'commit-msg': `${run} commit-msg -- ${shellQuote(messageFile)} && git diff-index --cached --binary --ignore-submodules ${head} >${shellQuote(patchFile)}`,
  };
  for (const [hook, script] of Object.entries(scripts)) {
    const ran = await runCommand(croft, checkout, script, {
      signal,
      standIn,
      onOutput: log?.of(`git hook run ${hook}`),
    });
    if (ran.failure !== undefined) return { refusal: { kind: 'hook', command: hook, ...ran } };
  }
  const tree = await withoutPrepared(worktree, start, await applyStaged(worktree, head, await readLeft(patchFile)));
  return { tree, message: String(await readLeft(messageFile)).trim() };
}
