/** When git makes or undoes a rename, it moves what it tracks, and leaves the chats, the checkout and the worktrees behind. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Problem, problemIn } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { Timings } from '../../../schema/timings.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { repairWorktrees } from '../../adapters/git/worktrees.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { CHATS_DIR, chatsDir, fileIn, projectFile, WORK_DIR } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Plan, projectController } from '../../loop/controller.ts';
import { isInUse, mergeChats, RECEIPT_FILE } from '../chats/index.ts';
import { mirrorExcludes } from '../commits/index.ts';
import { renamedTo } from '../identity/index.ts';
import { rememberRename } from './follow.ts';

const JUST_NOW_MS = 15_000;

interface LeftBehind {
  target: Project;
  /** A Claude is running in the old folder. */
  busy: boolean;
  /** From the project folder. */
  movable: string[];
  /** These exist in both folders. */
  blocked: string[];
}

type Folder = Pick<Project, 'key' | 'dir'>;

function leftIn(orphan: Folder, target: Folder): Pick<LeftBehind, 'movable' | 'blocked'> {
  const names = [
    ...listNames(orphan.dir).filter((name) => name === CHATS_DIR || isRepo(join(orphan.dir, name))),
    ...listNames(join(orphan.dir, WORK_DIR)).map((agent) => `${WORK_DIR}/${agent}`),
  ];
  const movable = names.filter((name) => name === CHATS_DIR || !existsSync(join(target.dir, name)));
  return { movable, blocked: names.filter((name) => !movable.includes(name)) };
}

/** The new folder may have been refilled from a snapshot already. What cannot be merged into it is kept aside. */
async function moveChats(croft: Croft, orphan: Folder, target: Folder): Promise<void> {
  await mergeChats(croft.chats, orphan.dir, target.dir, {
    foreign: false,
    follow: !(await isInUse(croft, target.key)),
  });
  const chats = chatsDir(orphan);
  rmSync(join(chats, RECEIPT_FILE), { force: true });
  const isEmpty = readdirSync(chats, { recursive: true, withFileTypes: true }).every((entry) => entry.isDirectory());
  if (isEmpty) return rmSync(chats, { recursive: true });
  let aside = join(chatsDir(target), `from-${orphan.key}`);
  while (existsSync(aside)) aside += '-again';
  move(chats, aside);
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

async function moveLeftBehind(croft: Croft, orphan: Folder, target: Folder, movable: string[]): Promise<void> {
  await mirrorExcludes(croft);
  for (const name of movable) {
    if (name === CHATS_DIR && existsSync(chatsDir(target))) await moveChats(croft, orphan, target);
    else move(join(orphan.dir, name), join(target.dir, name));
  }
  for (const dir of [join(orphan.dir, WORK_DIR), orphan.dir]) {
    if (existsSync(dir) && listNames(dir).length === 0) rmdirSync(dir);
  }
  const worktrees = listNames(join(target.dir, WORK_DIR)).map((agent) => join(target.dir, WORK_DIR, agent));
  const { workingDir } = croft.tree.read(target.key) ?? {};
  if (workingDir !== undefined && isRepo(workingDir)) await repairWorktrees(workingDir, worktrees, croft.env);
  croft.nudge(orphan.key);
  croft.nudge(target.key);
}

/** Clears a project's folder of what an earlier project of its name left there. Checkout and worktrees go together. */
export function moveOutTo(croft: Croft, project: Project, key: string): Promise<void> {
  const target = { key, dir: join(croft.root, key) };
  const { movable, blocked } = leftIn(project, target);
  const clonedAt = project.repoBacked ? statSync(project.workingDir, { throwIfNoEntry: false })?.birthtimeMs : 0;
  const hasOwnCheckout = (clonedAt ?? 0) > statSync(projectFile(project)).mtimeMs;
  const isEarlier = (name: string): boolean => !hasOwnCheckout || join(project.dir, name) !== project.workingDir;
  const names = movable.filter((name) => name === CHATS_DIR || (blocked.length === 0 && isEarlier(name)));
  return moveLeftBehind(croft, project, target, names);
}

function planRenamed(
  orphan: Project,
  left: LeftBehind | 'just orphaned' | undefined,
  now: number,
  { pollMs }: Timings,
): Plan {
  if (left === undefined) return { steps: [] };
  const recheckAt = now + pollMs / 2;
  // A pull writes the files first and moves HEAD afterwards, and nothing in the orphan's folder changes then.
  if (left === 'just orphaned') return { steps: [], recheckAt };
  const { key } = left.target;
  const warn = (message: string, hint: string): Problem[] => [
    problemIn(fileIn(orphan.key), 'warning', 'renamed', message, hint),
  ];
  if (left.movable.length === 0) {
    const hint = `Keep the copy that you want in ${key}/, then delete ${orphan.key}/.`;
    return {
      steps: [],
      problems: left.blocked.flatMap((name) => warn(`${name} is also in ${key}/, its new home`, hint)),
    };
  }
  if (left.busy) {
    const problems = warn(
      `it was renamed to ${key}`,
      'Its chats and checkout move there once its agents have stopped.',
    );
    return { steps: [], problems, recheckAt };
  }
  const description = `Move ${left.movable.join(', ')} from ${orphan.key} to ${key}, its new name`;
  return {
    steps: [
      {
        kind: 'move-left-behind',
        description,
        async run(croft) {
          await rememberRename(croft, orphan.key, key);
          await moveLeftBehind(croft, orphan, left.target, left.movable);
        },
      },
    ],
  };
}

async function observe(croft: Croft, project: Project): Promise<LeftBehind | 'just orphaned' | undefined> {
  if (!project.orphaned) return undefined;
  const target = (await repoHold(croft.root, croft.env)) ? undefined : await renamedTo(croft, project.key);
  if (target === undefined) {
    const changedAt = statSync(project.dir, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return croft.now() - changedAt < JUST_NOW_MS ? 'just orphaned' : undefined;
  }
  const busy = await isInUse(croft, project.key);
  return { target, busy, ...leftIn(project, target) };
}

/** The orphan that still holds this project's chats or checkout. Until they move, nothing should clone or start. */
export async function movingFrom(croft: Croft, project: Project): Promise<Project | undefined> {
  for (const orphan of croft.tree.all().filter(({ orphaned }) => orphaned)) {
    const isOurs = (await renamedTo(croft, orphan.key))?.key === project.key;
    if (isOurs && leftIn(orphan, project).movable.length > 0) return orphan;
  }
  return undefined;
}

export const leftBehindController = projectController({ name: 'renamed', observe, plan: planRenamed });
