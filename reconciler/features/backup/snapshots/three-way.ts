import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { mergeTexts } from '../../../adapters/git/diff.ts';
import { isBlobOf, listVersions, readBlobs } from '../../../adapters/git/objects.ts';
import { writeAtomic } from '../../../adapters/state/disk.ts';
import { withScratch } from '../../../adapters/state/scratch.ts';
import type { Croft } from '../../../croft.ts';
import type { MergeOptions } from '../../chats/index.ts';
import { snapshotPath } from './layout.ts';
import type { Source } from './sources.ts';

/** Merges a file of .chats/ that is no transcript, such as an agent's memory. The snapshots' history is the third way. */

const linesOf = (text: string): Set<string> => new Set(text.split(/\r?\n/));

/** Lines that are here already, in whatever order, must not be merged in again. */
function bringsNothing(base: string, ours: string, theirs: string): boolean {
  const before = linesOf(base);
  const own = linesOf(ours);
  const incoming = linesOf(theirs);
  const adds = [...incoming].some((line) => !before.has(line) && !own.has(line));
  return !adds && ![...before].some((line) => !incoming.has(line) && own.has(line));
}

/** A line that both sides have gained, each in a place of its own, is one line. */
function withoutEchoes(union: string, base: string, sides: string[]): string {
  const count = (text: string, line: string): number => text.split('\n').filter((each) => each === line).length;
  const before = new Set(base.split('\n'));
  const met = new Map<string, number>();
  const isWanted = (line: string): boolean => {
    const times = (met.get(line) ?? 0) + 1;
    met.set(line, times);
    if (times === 1 || before.has(line) || !/[\p{L}\p{N}]/u.test(line)) return true;
    return sides.some((side) => count(side, line) >= times);
  };
  return union.split('\n').filter(isWanted).join('\n');
}

/** Where the same lines were changed on both sides, both sides' lines are kept. */
async function mergeText(croft: Croft, base: string, incoming: string, local: string): Promise<void> {
  const ours = readFileSync(local, 'utf8');
  const theirs = readFileSync(incoming, 'utf8');
  // Two machines that merge the same edits may order the lines differently. Both then settle on one order.
  if (isDeepStrictEqual(linesOf(ours), linesOf(theirs))) return theirs < ours ? writeAtomic(local, theirs) : undefined;
  if (bringsNothing(base, ours, theirs)) return;
  // In one order, whichever machine merges.
  const [first = '', second = ''] = [ours, theirs].sort();
  const union = await withScratch(croft.stateDir, (scratch) => mergeTexts(croft, scratch, base, first, second));
  const merged = withoutEchoes(union, base, [ours, theirs]);
  // An agent may have written meanwhile.
  if (readFileSync(local, 'utf8') !== ours) return mergeText(croft, base, incoming, local);
  await writeAtomic(local, merged);
}

function keepBeside(incoming: string, local: string): Promise<void> {
  const extension = extname(local);
  const digest = hash('sha1', readFileSync(incoming)).slice(0, 8);
  return copyFile(incoming, `${local.slice(0, local.length - extension.length)}.conflict-${digest}${extension}`);
}

/** With no `base`, nothing is known of what the two had in common. */
export function mergeChatFile(croft: Croft, incoming: string, local: string, base = ''): Promise<void> {
  const isText = [incoming, local]
    .map((file) => readFileSync(file))
    .every((bytes) => isUtf8(bytes) && !bytes.includes(0));
  return isText ? mergeText(croft, base, incoming, local) : keepBeside(incoming, local);
}

/** `taken` are the snapshots whose versions the local folder has seen already. */
export function fileMerger(croft: Croft, source: Source, taken: Source[]): NonNullable<MergeOptions['mergeFile']> {
  return async (name, incoming, local) => {
    const versionsIn = ({ commit, folder }: Source): ReturnType<typeof listVersions> =>
      listVersions(croft, commit, snapshotPath(folder, name));
    const theirs = await versionsIn(source);
    const ours = (await Promise.all(taken.map(versionsIn))).flat();
    const theirBytes = readFileSync(incoming);
    const ourBytes = readFileSync(local);
    const weHadTheirs = ours.some(({ oid }) => isBlobOf(oid, theirBytes));
    const theyHadOurs = theirs.some(({ oid }) => isBlobOf(oid, ourBytes));
    // Where each has had the other's, one has taken an edit back, and the later word stands.
    const ourTime = Math.max(...ours.filter(({ oid }) => isBlobOf(oid, ourBytes)).map(({ at }) => at));
    if (theyHadOurs && (!weHadTheirs || (theirs[0]?.at ?? 0) > ourTime)) return writeAtomic(local, theirBytes);
    if (weHadTheirs) return;

    const shared = theirs.find(({ oid }) => ours.some((own) => own.oid === oid));
    const [base] = await readBlobs(croft, shared ? [shared.oid] : []);
    await mergeChatFile(croft, incoming, local, base);
  };
}
