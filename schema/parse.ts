/** The text of project.yaml and croft.yaml to values and placed problems. Nothing here throws on bad input. */
import { hasCredentials, HELPER_HINT, withoutCredentials } from './credentials.ts';
import { isMap } from './fields.ts';
import { ROOT_KEY } from './names.ts';
import type { Problem, ProblemCode } from './problem.ts';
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

/** The verdict on a bad value that could change what runs. */
export function holdOver(drop: KeyPath): Verdict {
  return { code: 'invalid_value', severity: 'error', drop, effect: HOLD_EFFECT };
}

/** The verdict on a bad value in a trigger. */
export function switchOff(trigger: string | undefined, drop: KeyPath): Verdict {
  return { code: 'trigger_off', severity: 'warning', trigger, drop, effect: 'The trigger is off.' };
}

function judgeProjectValue(path: KeyPath): Verdict {
  const key = String(path[0]);
  const drop = path.slice(0, 2);
  if (findWord(key, AUTOMATION_KEYS)) return switchOff(path[1]?.toString(), drop);
  // A file from before Croft knew these keys may use them for a list or a note of its own.
  const isForeign = path.length === 1 && findWord(key, ['tasks', 'worktree']);
  return isForeign || findWord(key, PRESENTATION_KEYS)
    ? { code: 'invalid_value', severity: 'warning', drop, effect: '' }
    : holdOver(path);
}

function checkCoreKeys(key: string, { data, locate }: YamlSource, { slug }: ProjectFile): Problem[] {
  if (data === undefined || key === ROOT_KEY) return [];
  const problems: Problem[] = [];
  const missing = CORE_KEYS.filter((core) => !findWord(core, Object.keys(data)));
  if (missing.length > 0) {
    const message = `${missing.join(', ')} ${missing.length === 1 ? 'is' : 'are'} missing`;
    problems.push({
      code: 'missing_keys',
      severity: 'warning',
      ...locate([]),
      message,
      hint: 'Defaults are used. Add each key to choose its value.',
    });
  }
  if (slug !== undefined && slug.toLowerCase() !== key) {
    const message = `slug "${slug}" is not the name of the folder`;
    problems.push({
      code: 'slug_mismatch',
      severity: 'warning',
      ...locate(['slug']),
      message,
      hint: `The folder's name is used. Write slug: ${key}`,
    });
  }
  return problems;
}

function checkCredentials({ locate }: YamlSource, { repo }: ProjectFile): Problem[] {
  if (repo === undefined || !hasCredentials(repo)) return [];
  return [
    {
      code: 'repo_credentials',
      severity: 'warning',
      ...locate(['repo']),
      message: 'repo holds credentials, so Croft does not commit this file',
      hint: `Write "repo: ${withoutCredentials(repo)}", and revoke a token that was committed. ${HELPER_HINT}`,
    },
  ];
}

function checkTriggers({ data = {}, locate }: YamlSource, file: ProjectFile): Problem[] {
  const problems: Problem[] = [];
  const seen = new Set<string>();
  for (const block of AUTOMATION_KEYS) {
    const written = data[findWord(block, Object.keys(data)) ?? block];
    for (const name of Object.keys(file[block] ?? {})) {
      const warn = (code: ProblemCode, message: string, hint: string): void => {
        problems.push({
          code,
          severity: 'warning',
          ...locate([block, name], 'key'),
          message: `${block}.${name} ${message}`,
          hint,
        });
      };
      const entry = isMap(written) ? written[name] : undefined;
      if (seen.has(name)) warn('invalid_value', 'has the name of another trigger', 'This one is off. Rename it.');
      else if (isMap(entry) && !findWord('enabled', Object.keys(entry)))
        warn('trigger_not_enabled', 'is off', 'Add "enabled: true" to run it, or "enabled: false".');
      seen.add(name);
    }
  }
  return problems;
}

export function parseProjectFile(key: string, file: string, text: string): Parsed<ProjectFile> {
  const source = readYaml(file, text);
  const { value, problems } = salvage(source, projectFileSchema, judgeProjectValue);
  problems.push(
    ...checkCoreKeys(key, source, value),
    ...checkCredentials(source, value),
    ...checkTriggers(source, value),
  );
  return { ...withValue(file, text, value), problems, readable: source.data !== undefined };
}

/** Few problems need a place later, so the text is parsed again then, and no syntax tree is kept in memory. */
export function withValue(file: string, text: string, value: ProjectFile): Parsed<ProjectFile> {
  return { value, problems: [], readable: true, locate: (path, part) => readYaml(file, text).locate(path, part) };
}

export function parseSettings(file: string, text: string): Parsed<Settings> {
  const source = readYaml(file, text);

  return { ...salvage(source, settingsSchema, holdOver), readable: source.data !== undefined, locate: source.locate };
}
