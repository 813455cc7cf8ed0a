/** The agent's and the person's work in a worktree, as a tree and as a commit on its branch. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesOf } from '../../../schema/words.ts';
import { type Applied, applyChange, type Change, diffEntries, type Entry } from '../../adapters/git/change.ts';
import { listTouched } from '../../adapters/git/log.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { listEmbedded, readTreeStatus } from '../../adapters/git/status.ts';
import { listSubmoduleEdits, listSubmodules } from '../../adapters/git/submodules.ts';
import {
  commitOnHead,
  commitUnsigned,
  mergeEntries,
  moveTo,
  restoreFiles,
  revealChanges,
  withEntries,
  workingTree,
} from '../../adapters/git/work.ts';
import { isAmong, noteSubmodules, readPrepared } from './prepared.ts';

/** `tree` without what Croft and `setup` have put in the worktree. `start` is the commit that the work started from. */
export async function withoutPrepared(worktree: Repo, start: string, tree: string): Promise<string> {
  const { copied, installed, generated } = readPrepared(worktree);
  if (copied.length + installed.length + generated.length === 0) return tree;
  const bySetup = new Map(generated.map((change) => [change.path, change]));
  const ignoredAtFirst = [...copied, ...installed];
  const corrections = new Map<string, Entry>();
  for (const { path, before, after } of await diffEntries(worktree, start, tree)) {
    const setup = bySetup.get(path);
    // The agent may have changed the ignore rules, or added the file by force.
    if (before === undefined && isAmong(ignoredAtFirst, path)) corrections.set(path, undefined);
    else if (setup && after === setup.after) corrections.set(path, setup.before);
    else if (setup) corrections.set(path, (await mergeEntries(worktree, setup.after, setup.before, after)) ?? after);
  }
  return withEntries(worktree, tree, corrections);
}

/** The tree of all the work that a worktree holds, committed or not. */
export async function readWork(worktree: Repo, start: string): Promise<string> {
  const { submodules } = readPrepared(worktree);
  // A merge moves a submodule in the index and leaves its files behind. Adding those would undo the update.
  const stale = (await listSubmodules(worktree))
    .filter(({ path, staged, checkedOut }) => checkedOut !== staged && checkedOut === submodules[path])
    .map(({ path, staged }) => [path, `160000 ${staged}`] as const);
  return withoutPrepared(worktree, start, await withEntries(worktree, await workingTree(worktree), new Map(stale)));
}

/** Commits that work, with no hook and no signature. A checkpoint never lands. Gives HEAD. */
export async function checkpoint(worktree: Repo, start: string, title: string): Promise<string> {
  const head = await commitOnHead(worktree, await readWork(worktree, start), title);
  await noteSubmodules(worktree);
  return head;
}

/** Whether one of these commits has a file that Croft copied in. An agent's own commit can, though a checkpoint never does. */
export async function holdsCopies(worktree: Repo, range: string): Promise<boolean> {
  const { copied } = readPrepared(worktree);
  return copied.length > 0 && (await listTouched(worktree, range)).some((path) => copied.includes(path));
}

/** Why a checkpoint would lack some of the work that is here, as a clause. */
export async function findUncommittable(worktree: Repo): Promise<string | undefined> {
  const { changes, unreadable } = await readTreeStatus(worktree);
  if (unreadable.length > 0) return `${namesOf(unreadable)} cannot be read`;
  const { installed, generated } = readPrepared(worktree);
  const prepared = [...installed, ...generated.map(({ path }) => `${path}/`)];
  const nested = changes.flatMap(({ path }) => (path.endsWith('/') && !isAmong(prepared, path) ? path : []));
  if (nested.length > 0) return `a commit cannot hold the files of ${namesOf(nested)}, which has a .git of its own`;
  const edits = (await listSubmoduleEdits(worktree)).filter((path) => !isAmong(installed, path));
  if (edits.length > 0) return `a submodule has changes that are not committed in it: ${namesOf(edits)}`;
  const embedded = await listEmbedded(worktree);
  return embedded.length > 0
    ? `${namesOf(embedded)} was added to git as a repository of its own, without its files`
    : undefined;
}

/** Just after a checkpoint, puts the branch and its files at `commit`. What `setup` made of a file gives way. */
export async function switchTo(worktree: Repo, commit: string): Promise<void> {
  const generated = new Set(readPrepared(worktree).generated.map(({ path }) => path));
  const changed = generated.size === 0 ? [] : await diffEntries(worktree, 'HEAD', commit);
  const inTheWay = changed.filter(({ path }) => generated.has(path));
  for (const { path } of inTheWay) await rm(join(worktree.root, path), { force: true, recursive: true });
  await restoreFiles(
    worktree,
    'HEAD',
    inTheWay.flatMap(({ path, before }) => (before === undefined ? [] : path)),
  );
  await moveTo(worktree, commit);
}

/** Just after a checkpoint, makes the work start from `onto`. A conflict is left in the files, between markers. */
export async function rebaseWork(
  repo: Repo,
  worktree: Repo,
  change: Change,
  onto: string,
  title: string,
): Promise<Applied & { head: string }> {
  // In the worktree, a merge driver could be a script that the agent has written.
  const applied = await applyChange(repo, change, onto);
  // The earlier checkpoints stay on the branch, unless they would bring along commits that have left the base.
  const parents = (await isAncestor(worktree, change.start, onto)) ? [change.head, onto] : [onto];
  const head = await commitUnsigned(worktree, applied.tree, parents, title);
  await switchTo(worktree, head);
  await revealChanges(worktree, onto);
  return { ...applied, head };
}
