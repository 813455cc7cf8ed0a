/** Whether a change alters what the check or the hooks run, and how to put that back. Pure. */
import type { Finding } from '../../../../schema/evidence.ts';
import { namesOf } from '../../../../schema/words.ts';
import { firstChangeIn, verbOf } from '../contents.ts';
import { type ChangedFile, isLockfile, isProse, moduleOf, nameOf } from '../files.ts';
import { addedLines } from '../hunks.ts';
import { judgeBuildFile } from './build-files.ts';
import { type CheckFile, type Context, isRun } from './context.ts';
import { compareManifests, isManifest } from './manifests.ts';
import { isShellScript, type Reach, runsScript } from './reach.ts';
import { isImpostor, mayBeSetting, TOOLS } from './tools.ts';

function lineWith({ before, after }: ChangedFile, word = ''): number | undefined {
  return addedLines(before?.text, after?.text).find(({ text }) => text.includes(word))?.line;
}

/** Whether the check reads this key of a manifest. One that only may be read is left to the run of the base's check. */
function isRead(key: string, reach: Reach): boolean {
  if (key.startsWith('scripts.')) return runsScript(reach.names, key.slice('scripts.'.length));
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
  // An import could find a new file in place of one that is still there.
  const shadows = !file.before && context.modules.has(moduleOf(path));
  const isSuspect = shadows || mayBeSetting(path, context.reach.commands);
  return judgeBuildFile(file, context) ?? (isSuspect && !context.isTest(path) ? { file } : undefined);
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
