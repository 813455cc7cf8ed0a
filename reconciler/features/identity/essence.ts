import { join } from 'node:path';
import { parseProjectFile } from '../../../schema/parse.ts';
import { readText } from '../../adapters/state/disk.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';

/** Tells one project from another. Where a file gives its start, that and its name outlast other edits. */
export function essenceOf(key: string, text: string): string {
  const file = parseProjectFile(key, fileIn(key), text).value;
  return fingerprint(file.started === undefined ? file : [file.started, file.name]);
}

/** Of the project that has this name in the working tree. */
export function readEssence({ root }: Croft, key: string): string {
  return essenceOf(key, readText(join(root, fileIn(key))) ?? '');
}

/** For two versions of one project.yaml: an edit keeps the start, and a project that takes over the name has its own. */
export const isSameProject = (before: { started?: string }, after: { started?: string }): boolean =>
  before.started === after.started;
