import { statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCredentialsInRepo, isLikeProjectFile } from '../../../schema/credentials.ts';
import { readText } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';

/** Whether a file of the workspace has a password or a token in its `repo`. Croft commits no such file. */
export function holdsCredentials({ root }: Croft, path: string): boolean {
  const file = join(root, path);
  if (!isLikeProjectFile(path) || !statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  return hasCredentialsInRepo(readText(file) ?? '');
}
