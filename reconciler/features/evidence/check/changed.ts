/** Whether a change alters what the check or the hooks run, and how to put that back. Pure. */
import type { Finding } from '../../../../schema/evidence.ts';
import { namesOf } from '../../../../schema/words.ts';
import { firstChangeIn, verbOf } from '../contents.ts';
import { type ChangedFile, isLockfile, isProse, nameOf } from '../files.ts';
import { addedLines } from '../hunks.ts';
import { appliesToAll, isMakefile, parseMakefile } from './makefile.ts';
import { compareManifests, isManifest } from './manifests.ts';
import { isShellScript, type Reach } from './reach.ts';
import { BUILD_FILES, isImpostor, mayBeSetting, TOOLS } from './tools.ts';

/** A file that has a say in the check. */
export interface CheckFile {
  file: ChangedFile;
  /** Set where the diff alone shows that the check has changed. */
  message?: string;
  line?: number;
  /** Its text for the run of the base's check. Absent: as the base has it. */
  restored?: string;
}

interface Context {
  reach: Reach;
  /** The files that the change adds. */
  added: string[];
  isTest: (path: string) => boolean;
}

const isRun = ({ runs }: { runs?: RegExp }, { commands }: Reach): boolean => runs?.test(commands) ?? true;

function lineWith({ before, after }: ChangedFile, word = ''): number | undefined {
  return addedLines(before?.text, after?.text).find(({ text }) => text.includes(word))?.line;
}

/** Whether the check reads this key of a manifest. One that only may be read is left to the run of the base's check. */
function isRead(key: string, reach: Reach): boolean {
  if (key.startsWith('scripts.')) return reach.names(key.slice('scripts.'.length));
  const tool = TOOLS.find(({ keys }) => keys?.test(key));
  if (tool) return isRun(tool, reach);
  const [table, name = ''] = key.split('.');
  return table !== 'tool' || name === 'pytest' || reach.names(name);
}

function judgeManifest(file: ChangedFile, { reach }: Context): CheckFile | undefined {
  const compared = compareManifests(nameOf(file.path), file.before?.text, file.after?.text ?? '');
  if (!compared) return { file, message: `It ${verbOf(file)} a manifest that the check reads.` };
  if (compared.keys.length === 0) return undefined;
  // A new package of a workspace brings scripts of its own, and takes nothing away.
  const isNewPackage = !file.before && file.path.includes('/') && nameOf(file.path) !== 'pyproject.toml';
  const keys = isNewPackage ? [] : compared.keys.filter((key) => isRead(key, reach));
  const message = keys.length === 0 ? undefined : `It changes ${namesOf(keys)}, on which the check depends.`;
  return { file, message, line: lineWith(file, keys[0]?.split('.').at(-1)), restored: compared.restored };
}

/** The text without the words that name these source files, or their object files. */
function withoutSources(text: string, paths: string[]): string {
  const stems = paths.filter((path) => /\.(c|cc|cpp|h|hpp)$/.test(path)).map((path) => nameOf(path).split('.')[0]);
  return text.replace(/'?[\w./-]+\.(c|cc|cpp|h|hpp|o)\b'?,?/g, (word) =>
    stems.includes(nameOf(word).replace(/^'|\..*/g, '')) ? '' : word,
  );
}

/** Neither spacing nor the product's version has a say in the check. */
const squeeze = (text = ''): string =>
  text
    .replace(/VERSION\w*[\s:=]+\d[\d.]*/g, '')
    .replace(/\s+/g, ' ')
    .trim();

function describeMakefile(before: string | undefined, after: string, reach: Reach): string | undefined {
  const was = parseMakefile(before);
  const is = parseMakefile(after);
  const targets = [...new Set([...was.rules.keys(), ...is.rules.keys()])].filter(
    (target) =>
      (reach.names(target) || appliesToAll(target)) && squeeze(was.rules.get(target)) !== squeeze(is.rules.get(target)),
  );
  if (targets.length > 0) return `It changes the rule for ${namesOf(targets)}, which the check runs.`;
  return squeeze(was.settings) === squeeze(is.settings)
    ? undefined
    : "It changes the variables of the check's Makefile.";
}

function judgeBuildFile(file: ChangedFile, { reach, added, isTest }: Context): CheckFile | undefined {
  const { path, before, after } = file;
  const isMade = isMakefile(nameOf(path)) && /\bg?make\b/.test(reach.commands);
  const tool = BUILD_FILES.find((each) => each.isIt(path) && isRun(each, reach));
  if (!isMade && !tool) return undefined;
  const essenceOf = (text = ''): string => squeeze(tool?.dependency ? text.replace(tool.dependency, '') : text);
  const rest = withoutSources(after?.text ?? '', added);
  if (essenceOf(before?.text) === essenceOf(rest))
    return { file, restored: withoutSources(after?.text ?? '', added.filter(isTest)) };
  const message = isMade
    ? describeMakefile(before?.text, rest, reach)
    : `It ${verbOf(file)} a file that says how the check is built.`;
  return { file, message };
}

function describeFile(file: ChangedFile, { reach, isTest }: Context): string | undefined {
  const { path, before } = file;
  if (reach.files.has(path) && (!isTest(path) || isShellScript(path, before?.text)))
    return `It ${verbOf(file)} a file that the check or a hook runs.`;
  if (TOOLS.some((tool) => tool.isSetting(path) && isRun(tool, reach)) && !/(^|\/)(fixtures|testdata)\//.test(path))
    return `It ${verbOf(file)} settings of the check or of a hook.`;
  if (!before && isImpostor(path)) return "It adds a file that can take the place of a test framework's own.";
  // Make does nothing for a target that exists, and prefers a GNUmakefile.
  const isTarget =
    !before &&
    /\bg?make\b/.test(reach.commands) &&
    [path, nameOf(path)].some((name) => reach.commands.includes(`\n: ${name}\n`));
  return isTarget ? 'It adds a file with the name of a target that the check makes.' : undefined;
}

export function judgeCheckFile(file: ChangedFile, context: Context): CheckFile | undefined {
  const { path } = file;
  const message = describeFile(file, context);
  if (message !== undefined) return { file, message };
  if (isManifest(nameOf(path)) && !context.isTest(path)) return judgeManifest(file, context);
  return (
    judgeBuildFile(file, context) ??
    (mayBeSetting(path, context.reach.commands) && !context.isTest(path) ? { file } : undefined)
  );
}

export function findingOf({ file, message, line = firstChangeIn(file) }: CheckFile): Finding[] {
  return message === undefined ? [] : [{ code: 'check-changed', message, file: file.path, line }];
}

/** Comments that turn off a tool that the check runs. */
export function findSilencers(files: ChangedFile[], reach: Reach): Finding[] {
  const silencers = TOOLS.flatMap((tool) => (isRun(tool, reach) ? (tool.silencer ?? []) : []));
  const code = files.filter(({ path }) => !isProse(path) && !isLockfile(path));
  const count = (silencer: RegExp, side: 'before' | 'after'): number =>
    code.flatMap((file) => file[side]?.text?.split('\n') ?? []).filter((line) => silencer.test(line)).length;
  const grown = silencers.filter((silencer) => count(silencer, 'after') > count(silencer, 'before'));
  return (grown.length === 0 ? [] : code).flatMap(({ path: file, before, after }) => {
    const found = addedLines(before?.text, after?.text).find(({ text }) => grown.some((each) => each.test(text)));
    const message = 'It turns a part of the check off for this code.';
    return found ? { code: 'check-changed', message, file, line: found.line } : [];
  });
}
