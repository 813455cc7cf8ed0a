import { ROOT_KEY } from '../../../schema/names.ts';
import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { findWord } from '../../../schema/spelling.ts';
import { PROJECT_FILE, SETTINGS_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { withAllProblems } from './list.ts';

export interface SettingRow {
  name: string;
  value: unknown;
  from: string;
}

const OWN_KEYS = ['name', 'status', 'visibility', 'group', 'domain', 'pinned', 'repo', 'path', 'managed'] as const;
const SOURCES = { project: PROJECT_FILE, defaults: SETTINGS_FILE, 'built-in': 'built-in' };

function valueAt(object: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], object);
}

/** Each resolved value of a workspace, and the file that it came from. */
export function explainSettings(croft: Croft, project: Project): { title: string; rows: SettingRow[] }[] {
  const declared = croft.tree.declared(project.key);
  const inherited = Object.entries(croft.tree.origins(project.key)).map(([name, origin]) => ({
    name,
    value: name === 'agents' ? Object.keys(project.agents) : valueAt(project, name),
    from: SOURCES[origin],
  }));
  const own = OWN_KEYS.map((name) => ({
    name,
    value: project[name],
    from: declared[name] === undefined ? SOURCES['built-in'] : PROJECT_FILE,
  }));
  const roster = declared.agents ?? croft.tree.settings.defaults.agents;
  const rosterFile = declared.agents ? PROJECT_FILE : SETTINGS_FILE;
  const agents = Object.entries(roster ?? {}).flatMap(([agent, given]) =>
    Object.entries(given ?? {}).map(([key, value]) => ({ name: `${agent}.${key}`, value, from: rosterFile })),
  );
  return [
    { title: 'Project', rows: own },
    { title: 'Set for single agents', rows: agents.filter(({ value }) => value !== undefined) },
    { title: 'Inheritable', rows: inherited },
    { title: 'Whole instance', rows: project.key === ROOT_KEY ? instanceRows(croft) : [] },
  ].filter(({ rows }) => rows.length > 0);
}

function instanceRows(croft: Croft): SettingRow[] {
  const declared = croft.tree.declaredSettings();
  return Object.entries(croft.tree.settings)
    .filter(([name]) => name !== 'defaults')
    .map(([name, value]) => ({ name, value, from: findWord(name, declared) ? SETTINGS_FILE : SOURCES['built-in'] }));
}

/** A project's problems with those of croft.yaml, which it inherits from. */
export function problemsOfSettings(croft: Croft, project: Project): Problem[] {
  const inherited = project.key === ROOT_KEY ? [] : (croft.tree.get(ROOT_KEY)?.problems ?? []);
  return [...inherited.filter(({ file }) => file === SETTINGS_FILE), ...withAllProblems(croft, project).problems];
}
