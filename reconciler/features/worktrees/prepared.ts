/** What Croft and `setup` have put in a worktree. It is nobody's work, so no commit may hold it. */
import * as z from 'zod';
import { diffEntries } from '../../adapters/git/change.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { listSubmodules } from '../../adapters/git/submodules.ts';
import { defineStore, type StoreFile } from '../../adapters/state/store.ts';

const paths = z.array(z.string()).default([]);
const entry = z.string().optional();

const preparedSchema = z.object({
  /** When it was ready. An ignored file that has changed since then was written by the agent or the person. */
  at: z.number().default(0),
  /** The `setup` that ran. */
  setup: z.string().optional(),
  /** The files of .worktreeinclude. */
  copied: paths,
  /** The ignored files and folders and the repositories that `setup` made, and what it changed inside submodules. */
  installed: paths,
  /** The other files that `setup` made, changed or removed. */
  generated: z.array(z.object({ path: z.string(), before: entry, after: entry })).default([]),
  /** The commit that each submodule had checked out when Croft last looked. */
  submodules: z.record(z.string(), z.string()).default({}),
  /** The ignored files that the agent or the person had written before `at`. */
  written: paths,
  /** How things stood before a `setup` that has not ended. */
  before: z.object({ tree: z.string(), ignored: paths }).optional(),
});
export type Prepared = z.infer<typeof preparedSchema>;

// It is kept in the worktree's own git folder, so that it follows every move and goes when the worktree does.
const store = defineStore({ path: 'croft-prepared.json', version: 1, schema: preparedSchema, onDamage: 'report' });

const fileOf = ({ root }: Repo): StoreFile<Prepared> => store.at(gitPath(root));

export const NOTHING_PREPARED: Prepared = preparedSchema.parse({});

export const readPrepared = (worktree: Repo): Prepared => fileOf(worktree).read() ?? NOTHING_PREPARED;

export function notePrepared(worktree: Repo, change: Partial<Prepared>): Promise<void> {
  return fileOf(worktree).write({ ...readPrepared(worktree), ...change });
}

export async function noteSubmodules(worktree: Repo): Promise<void> {
  const found = await listSubmodules(worktree);
  if (found.length > 0)
    await notePrepared(worktree, { submodules: Object.fromEntries(found.map((each) => [each.path, each.checkedOut])) });
}

/** Counts all that differs between two trees as generated. */
export async function noteGenerated(worktree: Repo, before: string, after: string): Promise<void> {
  await notePrepared(worktree, { generated: await diffEntries(worktree, before, after) });
}

/** Whether `path` is one of these files, or lies in one of these folders, whose names end in "/". */
export function isAmong(entries: string[], path: string): boolean {
  return entries.some((each) => (each.endsWith('/') ? `${path}/`.startsWith(each) : path === each));
}
