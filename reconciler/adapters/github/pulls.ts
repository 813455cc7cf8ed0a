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

export interface Sides {
  branch: string;
  base: string;
}

const flagsOf = ({ branch, base }: Sides): string[] => [`--head=${branch}`, `--base=${base}`];

/** The address of the branch's open pull request. */
export async function findPull(repo: Repo, sides: Sides): Promise<string | undefined> {
  const urls = await gh(repo, ['list', ...flagsOf(sides), '--state=open', '--json=url', '--jq=.[].url']);
  return urls.split('\n').at(-1) || undefined;
}

/** Gives its address. */
export async function createPull(repo: Repo, pull: Sides & { title: string; body: string }): Promise<string> {
  const output = await gh(repo, ['create', ...flagsOf(pull), `--title=${pull.title}`, '--body-file=-'], pull.body);
  return output.split('\n').at(-1) ?? '';
}

export async function readPull(repo: Repo, url: string): Promise<'open' | 'merged' | 'closed'> {
  const state = await gh(repo, ['view', '--json=state', '--jq=.state', '--', url]);
  return state === 'MERGED' ? 'merged' : state === 'CLOSED' ? 'closed' : 'open';
}
