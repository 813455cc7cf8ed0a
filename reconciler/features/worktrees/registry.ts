/** The worktrees that Croft has made on this machine. It touches no others. */
import * as z from 'zod';
import { forgetWorktree, repairWorktrees } from '../../adapters/git/worktrees.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { agentDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Keeper } from '../moves/index.ts';
import { repoDirOf } from './assignment.ts';

const entrySchema = z.object({
  key: z.string(),
  name: z.string(),
  branch: z.string().optional(),
  /** The first of its ports. */
  port: z.number(),
  /** `reserved`: nobody has worked in its folder, if there is one. `made`: it has yet to get its copied files and its `setup`. */
  stage: z.enum(['reserved', 'made', 'ready']),
  /** Its entry in the repository. */
  gitDir: z.string().optional(),
});
export type WorktreeEntry = z.infer<typeof entrySchema>;

// A worktree that is found with no entry is taken as ready.
const registry = defineStore({
  path: 'worktrees.json',
  version: 1,
  schema: z.object({ worktrees: z.array(entrySchema) }),
  onDamage: 'rebuild',
});

export const listWorktrees = ({ stateDir }: Croft): WorktreeEntry[] => registry.at(stateDir).read()?.worktrees ?? [];

export function readWorktree(croft: Croft, key: string, name: string): WorktreeEntry | undefined {
  return listWorktrees(croft).find((each) => each.key === key && each.name === name);
}

async function change({ stateDir }: Croft, edit: (all: WorktreeEntry[]) => WorktreeEntry[]): Promise<void> {
  await registry.at(stateDir).update((saved) => {
    const worktrees = edit(saved?.worktrees ?? []);
    return worktrees.length === 0 ? undefined : { worktrees };
  });
}

const without = (all: WorktreeEntry[], { key, name }: Pick<WorktreeEntry, 'key' | 'name'>): WorktreeEntry[] =>
  all.filter((each) => each.key !== key || each.name !== name);

export async function saveWorktree(croft: Croft, worktree: WorktreeEntry): Promise<WorktreeEntry> {
  await change(croft, (all) => [...without(all, worktree), worktree]);
  return worktree;
}

export const unregisterWorktree = (croft: Croft, key: string, name: string): Promise<void> =>
  change(croft, (all) => without(all, { key, name }));

export const worktreesKeeper: Keeper = {
  keys: (croft) => listWorktrees(croft).map(({ key }) => key),
  async move(croft, from, to) {
    const moved = listWorktrees(croft).filter(({ key }) => key === from);
    if (moved.length === 0) return;
    await change(croft, (all) => all.map((each) => (each.key === from ? { ...each, key: to } : each)));
    // Until then the person's own `git gc` would take them for deleted. If it fails, the next use tries again.
    const project = croft.tree.read(to);
    const repo = project && repoDirOf(project);
    if (project && repo)
      await repairWorktrees(
        repo,
        moved.map(({ name }) => agentDir(project, name)),
        croft.env,
      ).catch(() => {});
  },
  async forget(croft, key) {
    for (const { name, gitDir } of listWorktrees(croft).filter((each) => each.key === key)) {
      if (gitDir !== undefined) await forgetWorktree(gitDir);
      await unregisterWorktree(croft, key, name);
    }
  },
};
