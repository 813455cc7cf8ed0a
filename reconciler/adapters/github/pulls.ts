/** Pull requests, through the person's own `gh`. */
import { execa } from 'execa';
import { CroftError } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Repo } from '../git/run.ts';
import { cleanEnv } from '../shell/environment.ts';

async function gh({ root, env }: Repo, args: string[], input = ''): Promise<string> {
  const run = await execa('gh', ['pr', ...args], {
    cwd: root,
    env: { ...cleanEnv(env), GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' },
    extendEnv: false,
    input,
    reject: false,
    timeout: 60_000,
  });
  if (run.code === 'ENOENT')
    throw new CroftError('unavailable', 'gh was not found', 'Install the GitHub CLI, which "land: pr" needs.');
  if (run.failed)
    throw new CroftError(
      'unavailable',
      `gh pr ${args[0]} failed: ${oneLine(run.stderr || (run.shortMessage ?? ''), 300)}`,
    );
  return run.stdout.trim();
}

export interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/** Gives the address of the branch's open pull request, which it opens if there is none. */
export async function openPull(repo: Repo, { branch, base, title, body }: Proposal): Promise<string> {
  const sides = [`--head=${branch}`, `--base=${base}`];
  const open = await gh(repo, ['list', ...sides, '--state=open', '--json=url', '--jq=.[].url']);
  const url = open || (await gh(repo, ['create', ...sides, `--title=${title}`, '--body-file=-'], body));
  return url.split('\n').at(-1) ?? '';
}

export async function readPull(repo: Repo, url: string): Promise<'open' | 'merged' | 'closed'> {
  const state = await gh(repo, ['view', '--json=state', '--jq=.state', '--', url]);
  return state === 'MERGED' ? 'merged' : state === 'CLOSED' ? 'closed' : 'open';
}
