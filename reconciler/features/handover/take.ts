/** The second half of a move, on the machine that takes. It can be done again, and overwrites no work. */
import { existsSync } from 'node:fs';
import { CroftError, explainError } from '../../../schema/error.ts';
import { agentId, slugify, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { branchTip } from '../../adapters/git/branches.ts';
import { keepAsBranch, readBundle, replaceLocalBranch, restoreTreeState } from '../../adapters/git/parcel.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import { poll } from '../../adapters/state/process.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { resumeAfterMove } from '../agents/index.ts';
import { mergeChatFile, syncWorkspace } from '../backup/index.ts';
import { mergeChats, readChatIndex, updateChatIndex } from '../chats/index.ts';
import { editProject } from '../commits/index.ts';
import type { Engine } from '../engines/index.ts';
import type { Keeper } from '../moves/index.ts';
import { admit, type Hold, prepareAssignment, refuseIf } from '../runs/index.ts';
import { awaitLetGo, listHeldBy, receiveTask, salvageTask, setTaskHost } from '../tasks/index.ts';
import { isIsolated, requireRepo, rosterAssignment, worktreeRootOf } from '../worktrees/index.ts';
import { bundleIn, type Cargo, type Manifest, manifests, tar } from './parcel.ts';
import { describeSalvage } from './salvaged.ts';

const CLONE_MS = 5 * 60_000;

/** Before anything is stopped. Croft must be up, since the reconciler makes a missing clone. */
export async function requireAble(croft: Croft, engine: Engine, keepers: Keeper[], { key }: Cargo): Promise<Project> {
  await syncWorkspace(croft, keepers, { signal: croft.stopping });
  const findHold = (): Promise<Hold | undefined> => admit(croft, croft.tree.require(key), { work: 'batch' });
  await poll(async () => !['not_cloned', 'chats_arriving'].includes((await findHold())?.code ?? ''), CLONE_MS);
  const hold = await findHold();
  const project = croft.tree.require(key);
  if (hold?.code !== 'limited') refuseIf(hold, project);
  refuseIf(await engine.preflight(project), project);
  return project;
}

async function takeChats(croft: Croft, project: Project, dir: string, isWhole: boolean): Promise<void> {
  const { current } = readChatIndex(dir);
  await mergeChats(croft.chats, dir, project.dir, {
    foreign: true,
    follow: isWhole,
    mergeFile: (_name, incoming, local) => mergeChatFile(croft, incoming, local),
  });
  if (!isWhole) return;
  await updateChatIndex(project.dir, (index) => {
    for (const [agent, chat] of Object.entries(current)) if (chat in index.chats) index.current[agent] = chat;
  });
}

/** Gives a remark if it could not be put in place. */
async function takeTree(
  croft: Croft,
  project: Project,
  from: string,
  { agent, ...state }: Manifest['trees'][number],
): Promise<string[]> {
  const repo = requireRepo(croft, project);
  const assignment = agent === undefined ? undefined : rosterAssignment(project, agent);
  // So that a worktree which is new here begins where that one stood.
  if (assignment && (await branchTip(repo, state.branch)) === undefined)
    await keepAsBranch(repo, state.branch, state.head);
  if (assignment) await prepareAssignment(croft, assignment);
  const root = assignment && isIsolated(assignment) ? worktreeRootOf(assignment) : repo.root;
  const tip = await branchTip(repo, state.branch);
  if (state.draft === undefined && tip !== undefined && tip !== state.head && (await isAncestor(repo, state.head, tip)))
    return [];
  if ((!assignment || isIsolated(assignment)) && (await restoreTreeState({ ...repo, root }, state))) return [];
  const kept = await keepAsBranch(
    repo,
    `croft/from-${slugify(from)}/${agent ?? 'checkout'}`,
    state.draft ?? state.head,
  );
  return [
    `${root} on ${croft.machine} has work of its own, and is unchanged. That of ${from} is on the branch ${kept}.`,
  ];
}

async function takeParcel(
  croft: Croft,
  engine: Engine,
  project: Project,
  cargo: Cargo,
  dir: string,
): Promise<string[]> {
  const manifest = manifests.at(dir).read();
  if (!manifest) throw new CroftError('invalid', 'What has arrived is not from "croft move"');
  const remarks: string[] = [];
  if (existsSync(bundleIn(dir))) await readBundle(requireRepo(croft, project), bundleIn(dir));
  await takeChats(croft, project, dir, cargo.task === undefined);
  for (const tree of manifest.trees) remarks.push(...(await takeTree(croft, project, manifest.from, tree)));
  for (const { name, record, head } of manifest.tasks) {
    await awaitLetGo(croft, engine, project, name);
    const { branch } = record;
    const kept = branch && head && (await replaceLocalBranch(requireRepo(croft, project), branch, head));
    if (kept) remarks.push(`What ${branch} had on ${croft.machine} is on ${kept}.`);
    await receiveTask(croft, engine, project, name, record);
  }
  return remarks;
}

/** With nothing from the machine that had them but what it had pushed. */
async function seize(croft: Croft, engine: Engine, project: Project, { task }: Cargo, from: string): Promise<string[]> {
  const remarks: string[] = [];
  for (const name of task === undefined ? await listHeldBy(croft, engine, project, from) : [task]) {
    const salvaged = await salvageTask(croft, engine, project, name);
    remarks.push(await describeSalvage(croft, project, name, from));
    await receiveTask(croft, engine, project, name, salvaged);
  }
  return remarks;
}

/** `source` is an archive from `pack`, a machine that is gone, or absent where there is nothing to hand over. Gives remarks. */
export async function take(
  croft: Croft,
  engine: Engine,
  keepers: Keeper[],
  cargo: Cargo,
  source?: { archive: string } | { gone: string },
): Promise<string[]> {
  const project = await requireAble(croft, engine, keepers, cargo);
  const { key } = project;
  let remarks: string[] = [];
  if (source && 'gone' in source) remarks = await seize(croft, engine, project, cargo, source.gone);
  else if (source)
    remarks = await withScratch(croft.stateDir, async (dir) => {
      await tar('extract', dir, source.archive);
      return takeParcel(croft, engine, project, cargo, dir);
    });

  if (cargo.task !== undefined) await setTaskHost(croft, project, cargo.task, croft.machine);
  else {
    for (const name of Object.keys(project.agents))
      await resumeAfterMove(croft, { id: agentId(key, name), name, project });
    await editProject(
      croft,
      key,
      [{ path: ['host'], value: croft.machine }],
      `Move ${slugOf(key)} to ${croft.machine}`,
    );
  }
  await syncWorkspace(croft, keepers, { signal: croft.stopping }).catch((error: unknown) =>
    remarks.push(`The other machines do not know of it yet: ${explainError(error)}`),
  );
  return remarks;
}
