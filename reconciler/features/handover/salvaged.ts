/** What a task goes on from, once it has been taken from a machine that is gone. Only what git shows is claimed. */
import { join } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { parseTask, type TaskFile } from '../../../schema/task.ts';
import { fetchBranch, hasCommit } from '../../adapters/git/branches.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { isAncestor, resolveRef } from '../../adapters/git/refs.ts';
import { pushRemote } from '../../adapters/git/remote.ts';
import { git, type Repo } from '../../adapters/git/run.ts';
import { readText } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import { readTaskFolder } from '../tasks/index.ts';
import { findRepo } from '../worktrees/index.ts';

function readFile({ root }: Croft, project: Project, name: string): TaskFile | undefined {
  const [path] = readTaskFolder(project).paths.get(name) ?? [];
  return path === undefined ? undefined : parseTask(path, readText(join(root, path)) ?? '');
}

/** Why the branch is not to be had from a remote, as a clause. A fetch fails alike for no branch and for no answer. */
async function whyMissing(repo: Repo, remote: string | undefined, branch: string): Promise<string> {
  if (remote === undefined) return `its repository has no remote that could have ${branch}`;
  return git(repo, ['ls-remote', '--heads', '--', remote, `refs/heads/${branch}`], { patience: 0.25 }).then(
    (listed) => (listed === '' ? `${branch} is not on ${remote}` : `${branch} could not be fetched from ${remote}`),
    () => `${remote} could not be asked for ${branch}`,
  );
}

async function describeBranch(repo: Repo, branch: string, head: string | undefined, from: string): Promise<string> {
  const remote = pushRemote(await readConfig(repo));
  if (remote !== undefined) await fetchBranch(repo, remote, branch);
  const local = await resolveRef(repo, `refs/heads/${branch}`);
  const pushed = remote === undefined ? undefined : await resolveRef(repo, `refs/remotes/${remote}/${branch}`);
  // A worktree takes the branch that is here before it takes the remote's.
  const tip = local ?? pushed;
  if (tip === undefined)
    return `starts again without its work, because ${await whyMissing(repo, remote, branch)}. That work stays on ${from}.`;
  const source = tip === pushed ? `what ${from} had pushed` : `${branch} as this machine has it`;
  const lacksHead = head !== undefined && !((await hasCommit(repo, head)) && (await isAncestor(repo, head, tip)));
  return lacksHead
    ? `goes on from ${source}, which lacks its latest commit, ${head.slice(0, 7)}. The rest of its work stays on ${from}.`
    : `goes on from ${source}. Any later work stays on ${from}.`;
}

/** Call it before the task is received, while its file still says what the other machine last wrote. */
export async function describeSalvage(croft: Croft, project: Project, name: string, from: string): Promise<string> {
  const { branch, head } = readFile(croft, project, name) ?? {};
  const repo = await findRepo(croft, project);
  if (!repo) return `${name} goes on from the project's files as they are here. Any other work stays on ${from}.`;
  if (branch === undefined)
    return `${name} starts from the beginning, because its file names no branch. Any work on it stays on ${from}.`;
  return `${name} ${await describeBranch(repo, branch, head, from)}`;
}
