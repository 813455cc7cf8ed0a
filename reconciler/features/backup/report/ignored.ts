/**
 * A rule that was meant for code, such as `build/` in the global ignore file, can match a whole project or one of the
 * files that Croft runs on. Git then never mentions them. Other ignored files are the person's own choice.
 */
import { basename, dirname, join, resolve } from 'node:path';
import { ROOT_KEY, slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { findIgnored } from '../../../adapters/git/ignored.ts';
import {
  CHANGELOG_FILE,
  CHATS_DIR,
  CLAUDE_FILE,
  fileIn,
  IGNORE_FILE,
  nestedCheckout,
  OVERVIEW_FILE,
  PROJECT_FILE,
  SETTINGS_FILE,
  tasksDir,
  WORK_DIR,
} from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Gap } from './gap.ts';

const CROFTS_FILES = [SETTINGS_FILE, PROJECT_FILE, CLAUDE_FILE, OVERVIEW_FILE, CHANGELOG_FILE];

/** Croft keeps these out of the branch itself, and reports on them in other ways. */
function isMeantToBeIgnored(project: Project, file: string): boolean {
  return [CHATS_DIR, WORK_DIR].includes(basename(file)) || file === nestedCheckout(project);
}

function isCrofts(project: Project, file: string): boolean {
  if (dirname(file) === project.dir && CROFTS_FILES.includes(basename(file))) return true;
  const tasks = tasksDir(project);
  return file === tasks || (dirname(file) === tasks && /^[^.].*\.md$/i.test(basename(file)));
}

function gapAt({ key }: Project, path: string): Gap {
  // A project's own .gitignore outranks the root's, but cannot bring back the folder that it is in.
  const isInProject = key !== ROOT_KEY && path !== `${key}/`;
  const line = `!/${isInProject ? path.slice(key.length + 1) : path}`;
  const file = fileIn(isInProject ? key : ROOT_KEY, IGNORE_FILE);
  return {
    kind: 'ignored',
    projects: [slugOf(key)],
    message: `${path}: git ignores it`,
    hint: `Add the line "${line}" to ${file} in the workspace. "git check-ignore -v --no-index ${path}" shows the rule.`,
  };
}

/** `ignored` is what `git status` lists as such. */
export async function ignoredGaps(croft: Croft, ignored: string[]): Promise<Gap[]> {
  const entries = ignored.flatMap((path) => {
    const project = croft.tree.get(croft.tree.keyOfPath(path));
    const file = resolve(croft.root, path);
    return !project || project.orphaned || isMeantToBeIgnored(project, file) ? [] : [{ project, path, file }];
  });
  // Where some of an ignored folder's files are tracked, as in a clone, git lists the others and not the folder.
  const suspects = [...new Set(entries.map(({ project }) => project))].filter(({ key }) => key !== ROOT_KEY);
  const folderOf = ({ key }: Project): string => join(croft.root, key);
  const folders = new Set(suspects.length === 0 ? [] : await findIgnored(croft, suspects.map(folderOf)));
  const whole = suspects.filter((project) => folders.has(folderOf(project)));
  const single = entries.filter(({ project, file }) => !folders.has(folderOf(project)) && isCrofts(project, file));
  return [
    ...whole.map((project) => gapAt(project, `${project.key}/`)),
    ...single.map(({ project, path }) => gapAt(project, path)),
  ];
}
