/** The invariants of docs/architecture.md. Each is judged from git and the disk, and not from Croft's records. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Box, TaskWorld } from './world.ts';

const WORD = /work\d+x/g;
const PATCH = ['-p', '--no-renames', '--unified=0'];

/** What a patch adds and removes, each line with its file. A new or removed file counts even if it is empty. */
export function linesOf(patch: string) {
  return patch.split(/^diff --git /m).flatMap((section) => {
    const file = /^a\/(\S+)/.exec(section)?.[1];
    const lines = section.match(/^([+-](?![+-]{2} ).*|(new|deleted) file)/gm) ?? [];
    return file === undefined ? [] : lines.map((line) => `${file}: ${line}`);
  });
}

const lacking = (lines: string[], from: string[]) => lines.filter((line) => !from.includes(line));

type Git = (...args: string[]) => Promise<string>;

async function auditRevert(world: TaskWorld, git: Git, commit: string, task: string) {
  expect(world.unwanted.delete(task), 'a revert that nobody has asked for').toBe(true);
  const undone = linesOf(await git('diff', ...PATCH, commit, `${commit}^`));
  const { lines = [] } = world.landed.get(task) ?? {};
  expect(lacking(undone, lines), 'a revert undoes more than its task').toEqual([]);
  world.landed.delete(task);
}

/** One that has changed nothing has no commit. */
function hasLanded(world: TaskWorld, task: string) {
  const isEmpty = (box: Box) => /holds its work already/.test(world.record(box, task)?.entries.join() ?? '');
  return world.landed.has(task) || world.boxes.some(isEmpty);
}

async function auditCommit(world: TaskWorld, git: Git, commit: string) {
  const added = await git('log', '--format=%x00%B', ...PATCH, `${commit}^..${commit}`);
  const trailers = [...added.matchAll(/^Croft-(Task|Revert): app\/(\w+)$/gm)];
  expect(trailers, '1: a commit is of one task').toHaveLength(1);
  const [[, kind, task]] = trailers;
  if (kind === 'Revert') return auditRevert(world, git, commit, task);

  const lines = linesOf(await git('diff', ...PATCH, `${commit}^`, commit));
  // The base may have made a part of the change already, but none that has a word of its own.
  const isLanded = (shown: string[]) =>
    lacking(lines, shown).length === 0 && !lacking(shown, lines).some((line) => /: \+work/.test(line));
  const shown = world.approvals.get(task)?.find(isLanded);
  expect(
    shown,
    `1: what landed was not approved:\n${JSON.stringify({ lines, approved: world.approvals.get(task) })}`,
  ).toBeDefined();
  expect(lacking(linesOf(added), shown!), '2: a commit holds what the diff did not show').toEqual([]);
  expect(
    lines.filter((line) => /: \+[<>]{7}/.test(line)),
    '3: conflict markers have landed',
  ).toEqual([]);
  const awaited = world.parents.get(task)!.filter((parent) => !hasLanded(world, parent));
  expect(awaited, `6: ${task} has landed before a task that it is after`).toEqual([]);
  expect(world.landed.has(task) && !world.excused.has(task), `${task} has landed twice`).toBe(false);
  world.landed.set(task, { commit, lines });
}

/** One move of a base by Croft, from a commit that is known to one that is not. */
async function auditLanding(world: TaskWorld, box: Box, gitDir: string, tip: string) {
  const git = (...args: string[]) => box.gitIn(gitDir, ...args);
  const history = (await git('rev-list', '--topo-order', tip)).split('\n');
  expect(
    history.filter((commit) => world.removed.has(commit)),
    '1: a removed commit has come back',
  ).toEqual([]);
  const before = history.find((commit) => world.known.has(commit))!;
  const batch = (await git('rev-list', '--first-parent', '--reverse', `${before}..${tip}`)).split('\n');
  for (const commit of batch) await auditCommit(world, git, commit);
  if (batch.length > 1) world.reached.add('batch');

  const files = (await git('ls-tree', '-r', '--name-only', tip)).split('\n');
  const today = Number(/bad-(\d)/.exec(box.read('app/project.yaml'))?.[1] ?? 0);
  const fails = today > 0 && (files.includes(`bad-${today}`) || (files.includes('left') && files.includes('right')));
  expect(fails, "3: what landed fails today's check").toBe(false);
  for (const commit of history) world.known.add(commit);
}

export async function auditLandings(world: TaskWorld, box: Box) {
  for (const gitDir of [world.origin, join(box.home, 'app/.git')]) {
    const tip = world.tipIn(gitDir);
    expect(world.removed.has(tip) && gitDir === world.origin, '1: a removed commit has come back').toBe(false);
    if (!world.known.has(tip)) await auditLanding(world, box, gitDir, tip);
  }
}

/** Words of the entries that some history must reach. */
export const TURNS_OF_EVENTS = [
  'conflicts with',
  'Attempt',
  'Failed',
  'edited since',
  'trash keeps',
  'with the same change',
  'A rehearsal shows',
  'Reverted on',
  'Reverted by hand',
  'All of its tasks are done',
];

/** Each head that a task's file puts before a person. */
export async function auditReviews(world: TaskWorld, box: Box, task: string) {
  const { head, entries = [] } = world.file(box, task) ?? {};
  for (const words of TURNS_OF_EVENTS) if (entries.at(-1)?.includes(words)) world.reached.add(words);
  if (head === undefined || world.reviewed.has(head) || !world.record(box, task)) return;
  world.reviewed.add(head);
  const junk = await world.inApp(box, 'grep', '--name-only', 'junk', head).catch((error) => {
    if (error.code !== 1) throw error;
    return '';
  });
  expect(junk, "4: a commit holds what is nobody's work").toBe('');
}

function wordsUnder(dir: string) {
  const entries = existsSync(dir) ? readdirSync(dir, { recursive: true, withFileTypes: true }) : [];
  const texts = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  return texts.join().match(WORD) ?? [];
}

/** Once every task is over. */
export async function auditWork(world: TaskWorld) {
  const onBranches: string[] = [];
  const trashed: string[] = [];
  const inBase: string[] = [];
  const grep = async (box: Box, ...commits: string[]) =>
    (await world.inApp(box, 'grep', '-hoE', 'work[0-9]+x|^first$', ...commits)).split('\n');
  for (const box of world.boxes) {
    const branches = (await world.inApp(box, 'branch', '--format=%(refname)')).split('\n');
    const own = await grep(box, 'main');
    inBase.push(...own);
    onBranches.push(...(branches.length > 1 ? await grep(box, ...branches) : own));
    trashed.push(...wordsUnder(box.path('.git/croft/trash')));
    const left = existsSync(box.path('app/.work')) ? readdirSync(box.path('app/.work')) : [];
    expect(
      left.filter((name) => !name.startsWith('.check-')),
      'a worktree stays',
    ).toEqual([]);
  }
  const lost = [...world.work].filter(([word, { isIgnored }]) => !(isIgnored ? trashed : onBranches).includes(word));
  expect(lost, '5: work has been destroyed').toEqual([]);
  const unlanded = [...world.work].filter(
    ([word, { task, isIgnored, isByPerson }]) =>
      !isIgnored && !isByPerson && !world.excused.has(task) && !inBase.includes(word),
  );
  expect(unlanded, "an agent's work has not landed").toEqual([]);
}
