/** The first half of a move, on the machine that gives. It removes nothing. */
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { agentId, agentOfTask, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { isRunning, type Session } from '../../../schema/session.ts';
import { branchTip } from '../../adapters/git/branches.ts';
import { readTreeState, writeBundle } from '../../adapters/git/parcel.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { poll } from '../../adapters/state/process.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { resumeAfterMove, Sessions, suspend } from '../agents/index.ts';
import { commitFolder, syncWorkspace } from '../backup/index.ts';
import { CHAT_INDEX_FILE, chatOfFile, readChatIndex, scanChats } from '../chats/index.ts';
import type { Engine } from '../engines/index.ts';
import type { Keeper } from '../moves/index.ts';
import { holdForMove, keepTask, listMovable, packTask } from '../tasks/index.ts';
import {
  findRepo,
  isIsolated,
  openWorktree,
  requireRepo,
  rosterAssignment,
  worktreeRootOf,
} from '../worktrees/index.ts';
import { bundleIn, type Cargo, type Manifest, manifests, tar } from './parcel.ts';

const STOP_MS = 60_000;

/** Croft must be up, since only the reconciler ends a process. */
async function stopAgents(croft: Croft, project: Project, names: string[]): Promise<void> {
  const started = async (): Promise<Session[]> =>
    (await new Sessions(croft).list(project.key)).filter(({ voice }) => names.includes(voice));
  for (const { session_id: id, voice: name, status } of await started())
    if (status !== 'stopped') await suspend(croft, { id, name, project }, { isForMove: true });
  if (!(await poll(async () => !(await started()).some(isRunning), STOP_MS)))
    throw new CroftError('unavailable', 'Its agents have not stopped within a minute', 'See "croft status".');
}

async function readTrees(croft: Croft, project: Project): Promise<Manifest['trees']> {
  const own = Object.keys(project.agents)
    .map((name) => rosterAssignment(project, name))
    .filter(isIsolated);
  const trees: Manifest['trees'] = [];
  const add = async (repo: Repo, agent?: string): Promise<void> => {
    const state = await readTreeState(repo, `croft/detached-${agent ?? 'checkout'}`);
    if (state) trees.push({ agent, ...state });
  };
  await add(requireRepo(croft, project));
  for (const assignment of own)
    if (await openWorktree(croft, assignment))
      await add({ root: worktreeRootOf(assignment), env: croft.env }, assignment.role);
  return trees;
}

/** With `only`, those chats and their subagents'. */
async function copyChats(project: Project, dir: string, only?: (string | undefined)[]): Promise<void> {
  for (const { name } of scanChats(chatsDir(project)).files) {
    if (only && name !== CHAT_INDEX_FILE && !only.includes(chatOfFile(name))) continue;
    await cp(join(chatsDir(project), name), join(chatsDir({ dir }), name));
  }
}

/** Stops the work, has the remote know how it stands, and writes the archive. */
export async function pack(
  croft: Croft,
  engine: Engine,
  keepers: Keeper[],
  cargo: Cargo,
  to: string,
  file: string,
): Promise<void> {
  const project = croft.tree.require(cargo.key);
  const names: string[] = [];
  for (const name of cargo.task === undefined ? listMovable(croft, project) : [cargo.task])
    if (await holdForMove(croft, engine, project, name, to)) names.push(name);
  await stopAgents(croft, project, [
    ...(cargo.task === undefined ? Object.keys(project.agents) : []),
    ...names.map((name) => agentOfTask(name)),
  ]);

  const repo = await findRepo(croft, project);
  const trees = repo && cargo.task === undefined ? await readTrees(croft, project) : [];
  const tasks: Manifest['tasks'] = [];
  for (const name of names) {
    const record = await packTask(croft, engine, project, name);
    tasks.push({
      name,
      record,
      head: repo && record.branch !== undefined ? await branchTip(repo, record.branch) : undefined,
    });
  }
  // A notebook's work is in its folder.
  if (!repo || cargo.task === undefined)
    await commitFolder(croft, project.key, `Hand ${slugOf(project.key)} over to ${to}`);
  await syncWorkspace(croft, keepers, { signal: croft.stopping });

  await withScratch(croft.stateDir, async (dir) => {
    const commits = [...trees.map(({ draft, head }) => draft ?? head), ...tasks.flatMap(({ head }) => head ?? [])];
    if (repo && commits.length > 0) await writeBundle(repo, commits, bundleIn(dir));
    const { current } = readChatIndex(project.dir);
    const chats = tasks.flatMap(({ name, record }) => [
      ...record.runs.map(({ chat }) => chat),
      current[agentOfTask(name)],
    ]);
    await copyChats(project, dir, cargo.task === undefined ? undefined : chats);
    await manifests.at(dir).write({ from: croft.machine, tasks, trees });
    await tar('create', dir, file);
  });
}

/** After a move that has failed: what the other machine has not claimed goes on here. */
export async function keepHere(croft: Croft, engine: Engine, { key, task }: Cargo): Promise<void> {
  const project = croft.tree.require(key);
  for (const name of task === undefined ? listMovable(croft, project) : [task])
    await keepTask(croft, engine, project, name);
  for (const name of task === undefined ? Object.keys(project.agents) : [])
    await resumeAfterMove(croft, { id: agentId(key, name), name, project });
}
