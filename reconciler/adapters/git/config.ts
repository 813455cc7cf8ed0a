import { cachedReads } from '../state/cache.ts';
import { stampOf } from '../state/stamp.ts';
import { retryLocked } from './errors.ts';
import { gitPath, readHead, sharedPath } from './paths.ts';
import { type Env, git, gitRecords, type Repo, runGit } from './run.ts';

export interface Config {
  /** Undefined while HEAD is detached. */
  branch: string | undefined;
  /** Every value of every key, from all of git's configuration files. */
  values: Map<string, string[]>;
}

/** Adds one value of a key, or removes it. */
export type ConfigEdit = { key: string; add: string } | { key: string; remove: string };

const cached = cachedReads<Config>();

export function readConfig(repo: Repo): Promise<Config> {
  const stamp = stampOf([sharedPath(repo.root, 'config'), gitPath(repo.root, 'reftable')]) + readHead(repo.root);
  return cached(repo.root, stamp, async () => {
    const [records, branch] = await Promise.all([
      gitRecords(repo, ['config', '--list', '-z'], { patience: 0.25 }),
      git(repo, ['branch', '--show-current'], { patience: 0.25 }),
    ]);
    const values = new Map<string, string[]>();
    for (const record of records) {
      const [key = '', value = 'true'] = record.split('\n');
      values.set(key, [...(values.get(key) ?? []), value]);
    }
    return { branch: branch || undefined, values };
  });
}

export function valueOf({ values }: Config, key: string): string | undefined {
  return values.get(key)?.at(-1);
}

/** Each edit can be made twice with the effect of once. */
export async function editConfig(repo: Repo, edits: ConfigEdit[]): Promise<void> {
  const NOTHING_TO_UNSET = 5;
  for (const edit of edits) {
    const args =
      'add' in edit ? ['--replace-all', edit.key, edit.add, edit.add] : ['--unset-all', edit.key, edit.remove];
    await retryLocked(() => git(repo, ['config', '--local', '--fixed-value', ...args], { accept: [NOTHING_TO_UNSET] }));
  }
}

export const CROFT_EMAIL = 'croft@localhost';

/** Croft commits under its own name: it needs no git identity, and its commits are easy to tell from a person's. */
export const AS_CROFT: Env = {
  GIT_AUTHOR_NAME: 'Croft',
  GIT_AUTHOR_EMAIL: CROFT_EMAIL,
  GIT_COMMITTER_NAME: 'Croft',
  GIT_COMMITTER_EMAIL: CROFT_EMAIL,
};

/** The environment for a commit that the person asked for: their identity where they have one. */
export async function asPerson(repo: Repo): Promise<Env> {
  const options = { config: { 'user.useConfigOnly': 'true' }, accept: [128] };
  return (await runGit(repo, ['var', 'GIT_COMMITTER_IDENT'], options)).exitCode === 0 ? {} : AS_CROFT;
}
