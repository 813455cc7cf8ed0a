/** Work that lives outside the data repository: in checkouts, submodules, worktrees, agents' folders and `path` directories. */
import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { messageOf } from '../../../../schema/error.ts';
import { ROOT_KEY, slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { isRepo } from '../../../adapters/git/repos.ts';
import { listSubmodules } from '../../../adapters/git/status.ts';
import { type UnsavedOptions, unsavedWork } from '../../../adapters/git/unsaved.ts';
import { isInside, listNames, realPath } from '../../../adapters/state/disk.ts';
import { agentDir, chatsDir, WORK_DIR } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Gap } from './gap.ts';
import { listOpenTasks, type OpenTask, taskGaps } from './tasks.ts';

interface Place {
  project: Project;
  dir: string;
  /** When a repository was last in use. A plain folder has none. */
  used?: number;
}

function lastUsed(project: Project, dir: string): number {
  const signs = [dir, join(dir, '.git'), chatsDir(project)];
  return Math.max(...signs.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0));
}

/** Its repositories, and its plain folders that hold anything. */
function placesOf(project: Project): Place[] {
  const own = project.workingDir === project.dir ? [] : [project.workingDir];
  // An orphan no longer says where its checkout is.
  const left = project.orphaned ? listNames(project.dir).map((name) => join(project.dir, name)) : [];
  const agents = listNames(join(project.dir, WORK_DIR))
    .filter((name) => !name.startsWith('.'))
    .map((agent) => agentDir(project, agent));
  return [...new Set([...own, ...left.filter(isRepo), ...agents])].flatMap((dir): Place[] => {
    if (isRepo(dir)) return [{ project, dir, used: lastUsed(project, dir) }];
    return listNames(dir).length > 0 ? [{ project, dir }] : [];
  });
}

/** Looking into a checkout runs git, so a running Croft keeps what it found in those that have long been left alone. */
export type CheckoutLooks = LRUCache<string, Gap[]>;

const ALWAYS_FRESH = 12;

export function rememberLooks(): CheckoutLooks {
  return new LRUCache({ max: 10_000, ttl: 60_000 });
}

const PUSH_HINT = 'Commit there, and push to a remote of that repository. After pushing a tag, run "croft backup".';

function gapAt(croft: Croft, { project, dir }: Place, kind: Gap['kind'], what: string, hint: string): Gap {
  const name = isInside(croft.root, dir) ? relative(croft.root, dir) || '.' : dir;
  return { kind, projects: [slugOf(project.key)], message: `${name}: ${what}`, hint };
}

/** A push of a repository sends only the ids of its submodules' commits, so each submodule is looked at too. */
async function submoduleGaps(croft: Croft, { project, dir }: Place, mayAsk: boolean): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const path of await listSubmodules({ root: dir, env: croft.env })) {
    const submodule = realPath(join(dir, path));
    const isBelow = submodule !== realPath(dir) && isInside(realPath(dir), submodule);
    if (isBelow && isRepo(submodule)) gaps.push(...(await repoGaps(croft, { project, dir: submodule }, { mayAsk })));
  }
  return gaps;
}

async function repoGaps(croft: Croft, place: Place, options: UnsavedOptions & { mayAsk: boolean }): Promise<Gap[]> {
  const work = await unsavedWork(place.dir, croft.env, { ...options, workingDir: place.project.workingDir });
  const own = work.length === 0 ? [] : [gapAt(croft, place, 'checkout', work.join(', '), PUSH_HINT)];
  return [...own, ...(await submoduleGaps(croft, place, options.mayAsk))];
}

/** A place that cannot be inspected is named too, and keeps no other from being inspected. */
function orFailure(croft: Croft, place: Place, gaps: Promise<Gap[]>): Promise<Gap[]> {
  return gaps.catch((error: unknown) => [gapAt(croft, place, 'checkout', messageOf(error), 'Run "git status" there.')]);
}

async function survey(croft: Croft): Promise<{ places: Place[]; tasks: OpenTask[]; unseen: Gap[] }> {
  const found = { places: [] as Place[], tasks: [] as OpenTask[], unseen: [] as Gap[] };
  for (const project of croft.tree.all()) {
    try {
      found.places.push(...placesOf(project));
      found.tasks.push(...(await listOpenTasks(croft, project)));
    } catch (error) {
      const place = { project, dir: project.dir };
      found.unseen.push(gapAt(croft, place, 'unreadable', messageOf(error), 'Check its permissions.'));
    }
  }
  return found;
}

/** Without `looks`, every checkout is inspected afresh, and its remotes are asked where git's own records leave a doubt. */
export async function checkoutGaps(croft: Croft, looks?: CheckoutLooks): Promise<Gap[]> {
  const { places, tasks, unseen } = await survey(croft);
  const mayAsk = looks === undefined;
  const taskWorktrees = new Set(tasks.map(({ worktree }) => worktree));
  const inspect = async (place: Place, rank: number): Promise<Gap[]> => {
    // What belongs to an open task is listed under the task's name, and not a second time under its folder's.
    if (taskWorktrees.has(realPath(place.dir))) return submoduleGaps(croft, place, mayAsk);
    const except = tasks.flatMap(({ repo, branch }) => (repo?.root === place.dir ? (branch ?? []) : []));
    const key = `${place.project.key}:${place.dir}`;
    const known = rank < ALWAYS_FRESH ? undefined : looks?.get(key);
    const gaps = known ?? (await repoGaps(croft, place, { mayAsk, except }));
    if (!known) looks?.set(key, gaps);
    return gaps;
  };

  const root = { project: croft.tree.require(ROOT_KEY), dir: croft.root };
  const repos = places.filter(({ used }) => used !== undefined).sort((a, b) => (b.used ?? 0) - (a.used ?? 0));
  const inspected = await new PQueue({ concurrency: 4 }).addAll([
    () => orFailure(croft, root, submoduleGaps(croft, root, mayAsk)),
    ...repos.map((place, rank) => () => orFailure(croft, place, inspect(place, rank))),
    ...tasks.map((task) => () => {
      const place = { project: task.project, dir: task.worktree ?? task.project.workingDir };
      return orFailure(croft, place, taskGaps(croft, task));
    }),
  ]);
  const plain = places
    .filter(({ used }) => used === undefined)
    .map((place) =>
      gapAt(croft, place, 'outside', 'no repository of its own, and not in this one', 'Back it up by other means.'),
    );
  return [...inspected.flat(), ...plain, ...unseen].sort((a, b) => a.message.localeCompare(b.message));
}
