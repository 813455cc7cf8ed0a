/** Makefiles and their like say how the check is built. Sources and dependencies may come and go in them. Pure. */
import { namesOf } from '../../../../schema/words.ts';
import { verbOf } from '../contents.ts';
import { type ChangedFile, nameOf } from '../files.ts';
import { type CheckFile, type Context, isRun } from './context.ts';
import { appliesToAll, isMakefile, parseMakefile, settingsFor } from './makefile.ts';
import type { Reach } from './reach.ts';
import { BUILD_FILES } from './tools.ts';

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
  return squeeze(settingsFor(was, reach.commands)) === squeeze(settingsFor(is, reach.commands))
    ? undefined
    : "It changes the variables of the check's Makefile.";
}

export function judgeBuildFile(file: ChangedFile, { reach, added, removed, isTest }: Context): CheckFile | undefined {
  const { path, before, after } = file;
  const isMade = isMakefile(nameOf(path)) && /\bg?make\b/.test(reach.commands);
  const tool = BUILD_FILES.find((each) => each.isIt(path) && isRun(each, reach));
  if (!isMade && !tool) return undefined;
  const essenceOf = (text = ''): string => squeeze(tool?.dependency ? text.replace(tool.dependency, '') : text);
  const was = withoutSources(before?.text ?? '', removed);
  const is = withoutSources(after?.text ?? '', added);
  const restored = withoutSources(after?.text ?? '', added.filter(isTest));
  if (essenceOf(was) === essenceOf(is)) return { file, restored };
  const message = isMade
    ? describeMakefile(was, is, reach)
    : `It ${verbOf(file)} a file that says how the check is built.`;
  // The base's own would not know of the sources that have come or gone.
  const hasOtherSources = was !== (before?.text ?? '') || is !== (after?.text ?? '');
  return { file, message, restored: hasOtherSources && message === undefined ? restored : undefined };
}
