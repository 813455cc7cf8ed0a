/** What is wrong with a project's agents before any has tried to start. */
import { accessSync, constants, lstatSync } from 'node:fs';
import { type Place, type Problem, problemIn } from '../../../schema/problem.ts';
import { type Project, startsByItself } from '../../../schema/project.ts';
import { CHATS_DIR, chatsDir, fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { accountHold, allowsBypass, describeClash, findClash } from '../runs/index.ts';

function problemAt(croft: Croft, project: Project, key: string, problem: Omit<Problem, keyof Place>): Problem[] {
  return [{ ...problem, ...croft.tree.locate(project.key, [key]) }];
}

function checkClash(croft: Croft, project: Project): Problem[] {
  const clash = findClash(croft, project);
  if (!clash) return [];
  return problemAt(croft, project, 'repo', {
    code: 'chats_clash',
    severity: 'error',
    message: describeClash(clash),
    hint: 'Rename one of the two folders. Until then neither starts an agent.',
  });
}

/** Claude Code goes on without a word where it cannot write its transcript. */
function checkChatsFolder(project: Project): Problem[] {
  const dir = chatsDir(project);
  try {
    if (lstatSync(dir, { throwIfNoEntry: false })) accessSync(dir, constants.W_OK | constants.X_OK);
    return [];
  } catch {
    const file = fileIn(project.key, CHATS_DIR);
    const message = 'it is not a folder that can be written, so no turn is recorded';
    return [problemIn(file, 'warning', 'chats_unwritable', message, 'Check what it is, and its permissions.')];
  }
}

function checkImage(croft: Croft, project: Project): Problem[] {
  if (!project.docker || project.dockerImage !== undefined) return [];
  return problemAt(croft, project, 'docker', {
    code: 'no_docker_image',
    severity: 'warning',
    message: 'docker is on, but there is no dockerImage',
    hint: 'Name an image that has "claude" on its PATH. Until then nothing runs here.',
  });
}

function checkBypass(croft: Croft, project: Project): Problem[] {
  const modes = [project, ...Object.values(project.agents)].map(({ permissionMode }) => permissionMode);
  if (!modes.includes('bypassPermissions') || allowsBypass(croft)) return [];
  return problemAt(croft, project, 'permissionMode', {
    code: 'bypass_not_allowed',
    severity: 'warning',
    message: 'bypassPermissions is not allowed on this machine',
    hint: 'Start Croft with CROFT_ALLOW_BYPASS=1 to honour it. Until then acceptEdits is used.',
  });
}

function checkAccount(croft: Croft, project: Project): Problem[] {
  const hold = startsByItself(project, croft.machine) ? accountHold(croft, project) : undefined;
  if (!hold) return [];
  return problemAt(croft, project, 'account', {
    code: 'no_account',
    severity: 'warning',
    message: hold.reason,
    hint: hold.hint ?? '',
  });
}

/** The part that follows from the files, whatever environment Croft runs in. */
export function checkAgentFiles(croft: Croft, project: Project): Problem[] {
  return [...checkClash(croft, project), ...checkChatsFolder(project), ...checkImage(croft, project)];
}

export function checkAgents(croft: Croft, project: Project): Problem[] {
  return [...checkAgentFiles(croft, project), ...checkBypass(croft, project), ...checkAccount(croft, project)];
}
