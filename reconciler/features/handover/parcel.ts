/** What travels in a move: a folder with a manifest, a git bundle and a copy of `.chats/`, as one tar archive. */
import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { isSlug, slugOf } from '../../../schema/names.ts';
import { oneLine } from '../../../schema/words.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { TASKS_DIR } from '../../adapters/tree/layout.ts';
import { migrateRecord, type RecordV1, taskRecordSchema } from '../tasks/index.ts';

export interface Cargo {
  key: string;
  /** Absent: the whole project. */
  task?: string;
}

export const addressOf = ({ key, task }: Cargo): string =>
  task === undefined ? slugOf(key) : `${slugOf(key)}/${TASKS_DIR}/${task}`;

const commit = z.string().regex(/^[\da-f]+$/);

const manifestSchema = z.object({
  from: z.string(),
  tasks: z.array(z.object({ name: z.string().refine(isSlug), record: taskRecordSchema, head: commit.optional() })),
  /** With no `agent`, the directory that the project's agents share. */
  trees: z.array(
    z.object({ agent: z.string().optional(), branch: z.string(), head: commit, draft: commit.optional() }),
  ),
});

export type Manifest = z.infer<typeof manifestSchema>;

export const manifests = defineStore({
  path: 'manifest.json',
  version: 2,
  migrations: {
    2: ({ tasks, ...rest }: { tasks: { record: RecordV1 }[] }) => ({
      ...rest,
      tasks: tasks.map((task) => ({ ...task, record: migrateRecord(task.record) })),
    }),
  },
  schema: manifestSchema,
  onDamage: 'report',
});
export const bundleIn = (dir: string): string => join(dir, 'work.bundle');

export async function tar(mode: 'create' | 'extract', dir: string, file: string): Promise<void> {
  const args = mode === 'create' ? ['-czf', file, '-C', dir, '.'] : ['-xzf', file, '-C', dir];
  // The tar of macOS would add a file of attributes beside each.
  const { failed, stderr, shortMessage } = await execa('tar', args, { env: { COPYFILE_DISABLE: '1' }, reject: false });
  if (failed) throw new CroftError('unavailable', `tar failed: ${oneLine(stderr || (shortMessage ?? ''), 300)}`);
}
