/** Takes this machine's paths out of what a public export shows. */
import { basename } from 'node:path';
import type { Project } from '../../../../schema/project.ts';
import { encodeCwd, listTranscripts, summarize } from '../../../adapters/claude/index.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Related, TaskDetail } from '../../../features/tasks/index.ts';
import { type AnyPage, isView } from '../context.ts';

export type Scrub = (text: string) => string;

const LIKE_A_HOME = /(?<![\w.~-])\/(?:home|Users)\/([\w-]+(?:\.[\w-]+)*)/g;
const PRIVATE = 'private';

const escapePath = (path: string): string => path.replace(/[^\w/]/g, '\\$&');

/** The names of the home directories in which these projects have been worked on, on any machine. */
export async function findHomes({ home, tree }: Croft, projects: Project[]): Promise<Set<string>> {
  const dirs = tree.all().flatMap(({ path }) => path ?? []);
  for (const { file } of projects.flatMap((project) => listTranscripts(chatsDir(project))))
    dirs.push((await summarize(file).catch(() => undefined))?.cwd ?? '');
  return new Set([basename(home), ...[...dirs.join('\n').matchAll(LIKE_A_HOME)].map(([, name = '']) => name)]);
}

export function scrubberFor({ root, home, tree }: Croft, project: Project | undefined, homes: Set<string>): Scrub {
  const own = [project?.workingDir, project?.dir].flatMap((dir) => dir ?? []);
  const stand = new Map<string, string>([[home, '~'], [root, '..'], ...own.map((dir) => [dir, '.'] as const)]);
  stand.delete('/');
  const paths = [...stand.keys()].sort((a, b) => b.length - a.length);
  const pattern = (path: string): RegExp => new RegExp(`(?<![\\w.~-])${escapePath(path)}(?![\\w-])`, 'g');
  const rules = paths.map((path) => ({ path, found: pattern(path) }));
  // Claude Code names its own folders after the working directory.
  const encoded = paths.filter((path) => path !== home).map((path) => encodeCwd(path));
  const inRoot = new RegExp(`(?<=${escapePath(root)}/)[a-z0-9-]+`, 'g');
  const hidePrivate = (name: string): string => (tree.get(name)?.visibility === 'private' ? PRIVATE : name);
  return (text) => {
    text = text.replace(inRoot, hidePrivate);
    for (const { path, found } of rules) text = text.replace(found, stand.get(path) ?? '');
    for (const name of encoded) text = text.replaceAll(name, '-');
    // Under /home it may as well be a web address, as in app.get('/home/feed').
    return text.replace(LIKE_A_HOME, (path, name: string) =>
      homes.has(name) || path.startsWith('/Users') ? '~' : path,
    );
  };
}

/** A copy of plain data with every string scrubbed. */
function scrubAll<Data>(data: Data, scrub: Scrub): Data {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === 'string' ? scrub(value) : value,
  ) as Data;
}

/** A page as the public may see it: no problems, no local links and no paths. */
export function narrowPage(page: AnyPage, scrub: Scrub): AnyPage {
  if (isView(page, 'home')) {
    const rows = page.data.rows.map((row) => ({ ...row, problems: [] }));
    return { ...page, data: scrubAll({ ...page.data, rows }, scrub) };
  }
  const inFile = <Each extends Related>(task: Each): Each => ({
    ...task,
    reason: null,
    turned_down: null,
    problems: [],
  });
  if (isView(page, 'backlog')) return { ...page, data: scrubAll(page.data.map(inFile), scrub) };
  if (!page.project) return page;
  const inFiles = (task: TaskDetail): TaskDetail => ({
    ...inFile(task),
    stack: task.stack.map(inFile),
    children: task.children.map(inFile),
  });
  const data = isView(page, 'tasks') ? page.data.map(inFile) : isView(page, 'task') ? inFiles(page.data) : page.data;
  const links = page.project.links.filter(({ url }) => /^(https?|mailto):/i.test(url));
  const shown = scrubAll({ project: { ...page.project, links, problems: [] }, data }, scrub);
  return { ...page, ...shown } as AnyPage;
}
