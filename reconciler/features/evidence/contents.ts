/** Findings that the diff alone gives: protected paths, secrets and stray files. Pure. */
import { posix } from 'node:path';
import { isSecretFile } from '../../../schema/credentials.ts';
import type { Finding } from '../../../schema/evidence.ts';
import type { Mask } from '../secrets/index.ts';
import { type ChangedFile, isLockfile, matcherOf, MAX_TEXT_BYTES } from './files.ts';
import { addedLines, hunksOf } from './hunks.ts';

const isLog = matcherOf(['*.log', '*.log.[0-9]*', 'nohup.out']);
const isLeftover = matcherOf([
  '*.orig',
  '*.rej',
  '*.bak',
  '*.swp',
  '*.tmp',
  '*.pid',
  '*~',
  'node_modules/',
  'pyvenv.cfg',
]);

export const verbOf = ({ before, after }: ChangedFile): string => (before ? (after ? 'changes' : 'removes') : 'adds');

export const firstChangeIn = ({ before, after }: ChangedFile): number | undefined =>
  before && after ? hunksOf(before.text, after.text)[0]?.line : undefined;

export function findProtected(files: ChangedFile[], patterns: string[]): Finding[] {
  const isProtected = matcherOf(patterns, { ignoreCase: true });
  return files
    .filter(({ path }) => isProtected(path))
    .map((file) => ({
      code: 'protected',
      message: `It ${verbOf(file)} a path that tasks.protect covers.`,
      file: file.path,
      line: firstChangeIn(file),
    }));
}

/** A secret is whatever `mask` would hide. The finding never quotes it. */
export function findSecrets(files: ChangedFile[], mask: Mask): Finding[] {
  const inBase = new Set(files.flatMap(({ before }) => before?.text?.split(/\r?\n/).map((line) => line.trim()) ?? []));
  return files.flatMap(({ path: file, before, after }): Finding[] => {
    if (after && !before && isSecretFile(file))
      return [{ code: 'secret', message: 'It adds a file of the kind that holds secrets.', file }];
    const added = addedLines(before?.text, after?.text).filter(({ text }) => !inBase.has(text.trim()));
    const masked = mask(added.map(({ text }) => text).join('\n')).split('\n');
    const found = added.find(({ text }, at) => text !== masked[at]);
    return found ? [{ code: 'secret', message: 'It adds what looks like a secret.', file, line: found.line }] : [];
  });
}

/** Another link on the way may lead anywhere, so a target may go up only at its start. */
function leadsOut(link: string, target: string): boolean {
  const destination = posix.join(posix.dirname(link), target);
  const goesUpLater = /(^|\/)\.\.(\/|$)/.test(target.replace(/^(\.\.?(\/|$))+/, ''));
  return posix.isAbsolute(target) || /^\.\.(\/|$)|(^|\/)\.git(\/|$)/.test(destination) || goesUpLater;
}

function describeStray({ path, before, after }: ChangedFile): string | undefined {
  if (!after || after.entry.startsWith('160000')) return undefined;
  if (after.entry.startsWith('120000'))
    return leadsOut(path, after.text ?? '') ? `a link that leads out of the repository, to ${after.text}` : undefined;
  if (after.size > MAX_TEXT_BYTES && (before?.size ?? 0) <= MAX_TEXT_BYTES && !isLockfile(path))
    return `a file of ${(after.size / 1e6).toFixed(1)} MB`;
  if (after.text === undefined && (!before || before.text !== undefined) && !isLockfile(path)) return 'a binary file';
  if (before) return undefined;
  if (isLog(path)) return 'a log';
  return isLeftover(path) ? 'a file that a tool has left behind' : undefined;
}

export function findStrays(files: ChangedFile[]): Finding[] {
  const inBase = new Set(files.map(({ before, after }) => (after ? undefined : before?.entry)));
  return files.flatMap((file) => {
    const isMoved = inBase.has(file.after?.entry) && !file.after?.entry.startsWith('120000');
    const stray = isMoved ? undefined : describeStray(file);
    return stray === undefined ? [] : { code: 'stray', message: `It adds ${stray}.`, file: file.path };
  });
}
