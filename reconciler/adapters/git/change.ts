/** A change is the difference between two commits. It is applied elsewhere without any of its history. */
import { type Base, treeOf } from './branches.ts';
import { mergeTrees } from './merge.ts';
import { commitTree } from './objects.ts';
import { isAncestor } from './refs.ts';
import { git, gitRecords, type Repo, runGit } from './run.ts';
import { findStack } from './stack.ts';
import { literally } from './status.ts';

export interface Change {
  /** The commit that the work started from. `head` descends from it. */
  start: string;
  head: string;
}

export interface Applied {
  tree: string;
  /** These paths hold conflict markers in `tree`, or only one side. */
  conflicts: string[];
  /** Git's account of each conflict. */
  messages: string[];
}

/** Works in the object store alone, by the repository's own rules for merging. `onto` is a commit or a tree. */
export async function applyChange(repo: Repo, { start, head }: Change, onto: string): Promise<Applied> {
  if (onto === start) return { tree: await treeOf(repo, head), conflicts: [], messages: [] };
  // Before git 2.40, merge-tree cannot be told the merge base. A copy of `onto` whose parent is `start` has that one.
  return mergeTrees(repo, await commitTree(repo, `${onto}^{tree}`, [start], 'The base'), head);
}

/** Whether the change would add nothing to `commit`, as after a merge, a squash or a rebase. */
export async function holdsChange(repo: Repo, commit: string, change: Change): Promise<boolean> {
  const { tree, conflicts } = await applyChange(repo, change, commit);
  return conflicts.length > 0 ? isAncestor(repo, change.head, commit) : tree === (await treeOf(repo, commit));
}

/** Whether the remote's base has gained the change. It has not where the change only undoes commits that were never pushed. */
export async function remoteHolds(repo: Repo, { tip, upstream = tip }: Base, change: Change): Promise<boolean> {
  if (upstream === tip || !(await holdsChange(repo, upstream, change))) return false;
  const fork = await git(repo, ['merge-base', upstream, change.start], { accept: [1] });
  return fork === change.start || (fork !== '' && !(await holdsChange(repo, fork, change)));
}

/** The change that undoes this one. */
export async function reverseOf(repo: Repo, { start, head }: Change): Promise<Change> {
  return { start: head, head: await commitTree(repo, `${start}^{tree}`, [head], 'The reverse') };
}

/** Whether two changes add and remove the same lines, wherever in their files those now are. A `head` may be a tree. */
export async function isSameChange(repo: Repo, one: Change, other: Change): Promise<boolean> {
  const linesOf = async ({ start, head }: Change): Promise<string> => {
    const { bytes } = await runGit(repo, ['diff-tree', '-r', '-M', '--binary', '--unified=0', start, head]);
    return bytes.toString('latin1').replace(/^(index|similarity index|@@) .*\n/gm, '');
  };
  return (await linesOf(one)) === (await linesOf(other));
}

export async function isEmptyChange(repo: Repo, { start, head }: Change): Promise<boolean> {
  return start === head || (await runGit(repo, ['diff-tree', '--quiet', start, head], { accept: [1] })).exitCode === 0;
}

async function mergeBase(repo: Repo, ...args: string[]): Promise<string | undefined> {
  return (await git(repo, ['merge-base', ...args], { accept: [1] })) || undefined;
}

/** The latest commit of `head` that `ref` has or once had. */
const forkPoint = (repo: Repo, ref: string, head: string): Promise<string | undefined> =>
  mergeBase(repo, '--fork-point', ref, head);

/** A commit of `head` that the base once had, and that has been removed from it since, here or on the remote. */
export async function findRemoved(repo: Repo, base: Base, head: string): Promise<string | undefined> {
  for (const { ref, tip } of refsOf(base)) {
    const shared = tip === head ? undefined : await forkPoint(repo, ref, head);
    if (shared !== undefined && !(await isAncestor(repo, shared, tip))) return shared;
  }
  return undefined;
}

function refsOf({ name, local, remote, upstream }: Base): { ref: string; tip: string }[] {
  return [
    ...(local === undefined ? [] : [{ ref: `refs/heads/${name}`, tip: local }]),
    ...(upstream === undefined ? [] : [{ ref: `refs/remotes/${remote}/${name}`, tip: upstream }]),
  ];
}

/**
 * Where the work in `head` starts. That is `known`, unless the branch has been merged with the base, rebased or stacked since.
 * Where it is not known, the base's reflog tells of commits that have been removed from the base.
 */
export async function findStart(repo: Repo, base: Base, head: string, known?: string): Promise<string> {
  const shared = await mergeBase(repo, base.tip, head);
  if (shared !== undefined && shared === known) return (await findStack(repo, base.tip, head)) ?? known;
  const isKnown = known !== undefined && (await isAncestor(repo, known, head).catch(() => false));
  const earlier = isKnown ? [known] : await Promise.all(refsOf(base).map(({ ref }) => forkPoint(repo, ref, head)));
  let start: string | undefined;
  for (const commit of [...earlier, shared, await findStack(repo, base.tip, head)])
    if (commit && (start === undefined || (await isAncestor(repo, start, commit)))) start = commit;
  return start ?? git(repo, ['rev-list', '--max-parents=0', '--max-count=1', head, '--']);
}

/** A path's mode and object id, as in "100644 1a2b…". Undefined where a tree lacks the path. */
export type Entry = string | undefined;

export interface EntryChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

export const isSubmodule = (entry: Entry): entry is string => entry?.startsWith('160000 ') === true;
export const objectOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1);

/** Each path that differs between two trees or commits. */
export async function diffEntries(repo: Repo, from: string, to: string): Promise<EntryChange[]> {
  const fields = await gitRecords(repo, [
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
  ]);
  const entry = (mode = '', id = ''): Entry => (/^0+$/.test(mode) ? undefined : `${mode} ${id}`);
  return fields.flatMap((field, at) => {
    if (at % 2 === 1) return [];
    const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ');
    return [{ path: fields[at + 1] ?? '', before: entry(oldMode, oldId), after: entry(newMode, newId) }];
  });
}

/** The files to which the change adds conflict markers. The attribute `conflict-marker-size` exempts a file. */
export async function findMarkers(repo: Repo, { start, head }: Change): Promise<string[]> {
  const config = { 'core.whitespace': '-blank-at-eol,-blank-at-eof,-space-before-tab' };
  const report = await git(repo, ['diff-tree', '-r', '-M', '--check', start, head], { config, accept: [2] });
  const paths = new Set(report.match(/^[^+].*(?=:\d+: leftover conflict marker$)/gm));
  if (paths.size === 0) return [];
  // Git also reports a line of seven equals signs, which can underline a heading.
  const args = ['grep', '-z', '-l', '-E', '^(<{7,}|>{7,}) ', head, '--', ...[...paths].map(literally)];
  return (await gitRecords(repo, args, { accept: [1] })).map((found) => found.slice(head.length + 1));
}
