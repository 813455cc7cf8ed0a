/** Whether `gh` reaches the repository of each project that lands or takes its tasks through GitHub. */
import type { Project } from '../../../schema/project.ts';
import { fullNameOf } from '../../adapters/github/forge.ts';
import { findPull } from '../../adapters/github/pulls.ts';
import type { Croft } from '../../croft.ts';
import { openUpstream } from '../tasks/index.ts';
import { type Finding, ok } from './finding.ts';

export const usesGitHub = ({ status, tasks, workingDir, dir }: Project): boolean =>
  status !== 'archived' && workingDir !== dir && (tasks.land === 'pr' || tasks.issues?.label !== undefined);

export async function checkGitHub(croft: Croft, project: Project): Promise<Finding> {
  const repository = await openUpstream(croft, project);
  await findPull(repository, repository, 'HEAD');
  return ok(`gh reaches ${fullNameOf(repository)} on ${repository.host}`);
}
