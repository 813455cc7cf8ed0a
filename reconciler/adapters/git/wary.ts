/** Git runs outside the sandbox. In a tree that confined code has written, it must run nothing that it finds there. */
import { withAbsolutePath } from '../shell/environment.ts';
import { shellQuote } from '../shell/quote.ts';
import { readConfig } from './config.ts';
import { type Env, gitRecords, NO_HOOKS, type Repo } from './run.ts';

const FILTER = /^filter\..*\.(clean|smudge|process)$/s;
const NO_PROGRAMS = { ...NO_HOOKS, 'core.fsmonitor': 'false', 'log.showSignature': 'false' };

/**
 * A filter's command may name a script in the repository, so it starts in the person's own checkout. Git LFS runs no
 * such script, and must find each file where it is.
 */
async function filtersFrom(checkout: Repo): Promise<Record<string, string>> {
  const filters = [...(await readConfig(checkout)).values].filter(
    ([key, values]) => FILTER.test(key) && !key.startsWith('filter.lfs.') && values.at(-1) !== '',
  );
  // Git replaces "%f" in the command, and "%%" stands for "%".
  const enter = `cd ${shellQuote(checkout.root)} || exit;`;
  const commandOf = (key: string, command = ''): string =>
    `${key.endsWith('.process') ? enter : enter.replaceAll('%', '%%')} ${command}`;
  return Object.fromEntries(filters.map(([key, values]) => [key, commandOf(key, values.at(-1))]));
}

/** A worktree of `checkout`, or a submodule in one. Its files are not to be trusted, but its git folder is. */
export function waryWorktree(checkout: Repo, root: string): Repo {
  return {
    root,
    env: withAbsolutePath(checkout.env),
    config: async () => ({ ...NO_PROGRAMS, ...(await filtersFrom(checkout)) }),
  };
}

/** A repository that Croft has only come across, whose config is not to be trusted either. It can reach no remote. */
export async function waryRepo(root: string, env: Env): Promise<Repo> {
  const repo = { root, env: { ...withAbsolutePath(env), GIT_ALLOW_PROTOCOL: 'none' } };
  const keys = await gitRecords(repo, ['config', '--list', '--name-only', '-z']);
  const filters = keys
    .filter((key) => FILTER.test(key))
    .flatMap((key) => [
      [key, ''],
      [key.replace(/\w+$/, 'required'), 'false'],
    ]);
  return { ...repo, config: async () => ({ ...NO_PROGRAMS, ...Object.fromEntries(filters) }) };
}
