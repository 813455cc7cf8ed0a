/** Where a project's chats stand with the snapshots. What is saved and what is reported both follow from this. */

import type { Project } from '../../../../schema/project.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { hasContent, type Scan, scanChats, type SkippedFile } from '../../chats/index.ts';
import { findReturn, isSuperseded } from '../../identity/index.ts';
import { isKeptPrivate } from './privacy.ts';
import { readRestored } from './receipt.ts';
import { readRecords } from './records.ts';
import type { Sources } from './sources.ts';

export interface ChatBackupState {
  project: Project;
  scan: Scan;
  /**
   * `saved`: the snapshot has them as they are, or there are none. `due`: the next snapshot takes them. The others say
   * why none does: `private` is a setting that came back by git, `refilling` a folder that was wiped, and
   * `misnamed` one that the snapshots take for another project of its name.
   */
  state: 'saved' | 'due' | 'off' | 'private' | 'broken' | 'refilling' | 'misnamed';
  /** What the snapshot lacks all the same. */
  skipped: SkippedFile[];
}

export async function chatBackupState(croft: Croft, project: Project, sources: Sources): Promise<ChatBackupState> {
  const scan = scanChats(chatsDir(project));
  const record = (await readRecords(croft, sources.tip)).get(project.key);
  const backupState = (state: ChatBackupState['state'], skipped: SkippedFile[] = []): ChatBackupState => ({
    project,
    scan,
    state,
    skipped,
  });
  if (!hasContent(scan) && scan.skipped.length === 0) return backupState('saved');
  if (
    (await isSuperseded(croft, project, sources.endings)) ||
    (await findReturn(croft, project, sources.endings)) !== undefined
  )
    return backupState('misnamed');
  if (record?.stamp === scan.stamp || !hasContent(scan))
    return backupState('saved', [...scan.skipped, ...(record?.failed ?? [])]);
  // Where project.yaml is gone or broken, `backup.chats` is only a default, and the person may have said no.
  if (project.orphaned || project.held !== undefined) return backupState('broken');
  if (!project.backup.chats) return backupState('off');
  if (await isKeptPrivate(croft, project)) return backupState('private');
  // What is in such a folder may be a transcript without its beginning.
  if (sources.byKey.has(project.key) && readRestored(project) === undefined) return backupState('refilling');
  return backupState('due', scan.skipped);
}
