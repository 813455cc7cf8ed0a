/** Every problem that can be told from the disk alone, with no running Croft and no git. */
import type { Problem, ProblemCode } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import { checkAgentFiles } from '../agents/index.ts';
import { findTaskProblems } from '../tasks/index.ts';
import { checkCheckout } from '../worktrees/index.ts';

/** Controllers report these too, but only while Croft runs. */
const CHECKED: ProblemCode[] = [
  'chats_clash',
  'chats_unwritable',
  'no_docker_image',
  'checkout_blocked',
  'invalid_task',
];

function checkProject(croft: Croft, project: Project): Problem[] {
  return [...checkAgentFiles(croft, project), ...checkCheckout(croft, project), ...findTaskProblems(croft, project)];
}

export function checkFiles(croft: Croft): Problem[] {
  return [...croft.tree.problems(), ...croft.tree.all().flatMap((project) => checkProject(croft, project))];
}

/** While Croft is down, what it recorded may be out of date. */
export function checkedAfresh(croft: Croft, project: Project): Project {
  const recorded = project.problems.filter(({ code }) => !CHECKED.includes(code));
  return { ...project, problems: [...recorded, ...checkProject(croft, project)] };
}
