/** The text of project.yaml and croft.yaml to values and placed problems. Nothing here throws on bad input. */
import { isMap } from './fields.ts';
import { ROOT_KEY } from './names.ts';
import type { Problem } from './problem.ts';
import { AUTOMATION_KEYS, CORE_KEYS, PRESENTATION_KEYS, type ProjectFile, projectFileSchema } from './project-file.ts';
import { salvage, type Verdict } from './salvage.ts';
import { type Settings, settingsSchema } from './settings.ts';
import { findWord } from './spelling.ts';
import { type KeyPath, readYaml, type YamlSource } from './yaml-source.ts';

export interface Parsed<Value> {
  value: Value;
  problems: Problem[];
  /** False where the file as a whole could not be read, so that every value is a default. */
  readable: boolean;
  locate: YamlSource['locate'];
}

export const HOLD_EFFECT = 'Running agents are unchanged; none will start until this is fixed.';

function judgeProjectValue(path: KeyPath): Verdict {
  const key = String(path[0]);
  if (findWord(key, AUTOMATION_KEYS))
    return { severity: 'warning', drop: path.slice(0, 2), effect: 'The trigger is off.' };
  if (findWord(key, PRESENTATION_KEYS)) return { severity: 'warning', drop: path.slice(0, 2), effect: '' };
  return { severity: 'error', drop: path, effect: HOLD_EFFECT };
}

function checkCoreKeys(key: string, { data, locate }: YamlSource, { slug }: ProjectFile): Problem[] {
  if (data === undefined || key === ROOT_KEY) return [];
  const problems: Problem[] = [];
  const missing = CORE_KEYS.filter((core) => !findWord(core, Object.keys(data)));
  if (missing.length > 0) {
    const message = `${missing.join(', ')} ${missing.length === 1 ? 'is' : 'are'} missing`;
    problems.push({
      severity: 'warning',
      ...locate([]),
      message,
      hint: 'Defaults are used. Add each key to choose its value.',
    });
  }
  if (slug !== undefined && slug.toLowerCase() !== key) {
    const message = `slug "${slug}" is not the name of the folder`;
    problems.push({
      severity: 'warning',
      ...locate(['slug']),
      message,
      hint: `The folder's name is used. Write slug: ${key}`,
    });
  }
  return problems;
}

function checkTriggers({ data = {}, locate }: YamlSource, file: ProjectFile): Problem[] {
  const problems: Problem[] = [];
  const seen = new Set<string>();
  for (const block of AUTOMATION_KEYS) {
    const written = data[findWord(block, Object.keys(data)) ?? block];
    for (const name of Object.keys(file[block] ?? {})) {
      const warn = (message: string, hint: string): void => {
        problems.push({
          severity: 'warning',
          ...locate([block, name], 'key'),
          message: `${block}.${name} ${message}`,
          hint,
        });
      };
      const entry = isMap(written) ? written[name] : undefined;
      if (seen.has(name)) warn('has the name of another trigger', 'This one is off. Rename it.');
      else if (isMap(entry) && !findWord('enabled', Object.keys(entry)))
        warn('is off', 'Add "enabled: true" to run it, or "enabled: false".');
      seen.add(name);
    }
  }
  return problems;
}

export function parseProjectFile(key: string, file: string, text: string): Parsed<ProjectFile> {
  const source = readYaml(file, text);
  const { value, problems } = salvage(source, projectFileSchema, judgeProjectValue);
  problems.push(...checkCoreKeys(key, source, value), ...checkTriggers(source, value));
  // Few problems need a place later, so parse again then, and keep no syntax tree in memory.
  return {
    value,
    problems,
    readable: source.data !== undefined,
    locate: (path, part) => readYaml(file, text).locate(path, part),
  };
}

export function parseSettings(file: string, text: string): Parsed<Settings> {
  const source = readYaml(file, text);
  const judge = (path: KeyPath): Verdict => ({ severity: 'error', drop: path, effect: HOLD_EFFECT });
  return { ...salvage(source, settingsSchema, judge), readable: source.data !== undefined, locate: source.locate };
}
