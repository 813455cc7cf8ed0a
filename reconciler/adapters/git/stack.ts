/**
 * A stacked task starts from one commit, which holds the work of the tasks that it is after. Its message lists them, so
 * that a machine which has only the pushed branch can tell where the task's own work begins.
 */
import * as z from 'zod';
import { commitTree } from './objects.ts';
import { git, type Repo } from './run.ts';

export const layerSchema = z.object({ name: z.string(), head: z.string(), hasSecret: z.boolean().optional() });

/** The work of one task in such a commit. */
export type Layer = z.infer<typeof layerSchema>;

const TRAILER = 'Croft-Stack';

export function commitStack(repo: Repo, tree: string, base: string, layers: Layer[]): Promise<string> {
  const lines = layers.map(({ name, head, hasSecret }) => `${TRAILER}: ${name} ${head}${hasSecret ? ' secret' : ''}`);
  return commitTree(
    repo,
    tree,
    [base],
    `The work of ${layers.map(({ name }) => name).join(', ')}\n\n${lines.join('\n')}`,
  );
}

/** Empty for any other commit. */
export async function readLayers(repo: Repo, commit: string): Promise<Layer[]> {
  const message = await git(repo, ['rev-list', '--max-count=1', '--format=%B', commit, '--']);
  return [...message.matchAll(new RegExp(`^${TRAILER}: (\\S+) (\\w+)( secret)?$`, 'gm'))].map(
    ([, name = '', head = '', secret]) => ({ name, head, hasSecret: secret === undefined ? undefined : true }),
  );
}

/** The latest such commit that `head` has and `base` lacks. */
export async function findStack(repo: Repo, base: string, head: string): Promise<string | undefined> {
  const args = ['rev-list', '--max-count=1', '--topo-order', `--grep=^${TRAILER}: `, `${base}..${head}`, '--'];
  return (await git(repo, args)) || undefined;
}
