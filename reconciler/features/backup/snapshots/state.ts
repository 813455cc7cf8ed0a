/** Where a project's chats stand with the snapshots. What is saved and what is reported both follow from this. */

import type { Project } from '../../../../schema/project.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { hasContent, type Scan, scanChats, type SkippedFile } from '../../chats/index.ts';
import { isKeptPrivate } from './privacy.ts';
import { readRestored } from './receipt.ts';
import { readRecords } from './records.ts';
import type { Sources } from './sources.ts';
import { findReturn, isSuperseded } from './tenure.ts';

export interface ChatStanding {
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

export async function chatStanding(croft: Croft, project: Project, sources: Sources): Promise<ChatStanding> {
  const scan = scanChats(chatsDir(project));
  const record = (await readRecords(croft, sources.tip)).get(project.key);
  const standing = (state: ChatStanding['state'], skipped: SkippedFile[] = []): ChatStanding => ({
    project,
    scan,
    state,
    skipped,
  });
  if (!hasContent(scan) && scan.skipped.length === 0) return standing('saved');
  if ((await isSuperseded(croft, project, sources)) || (await findReturn(croft, project, sources)) !== undefined)
    return standing('misnamed');
  if (record?.stamp === scan.stamp || !hasContent(scan))
    return standing('saved', [...scan.skipped, ...(record?.failed ?? [])]);
  // Where project.yaml is gone or broken, `backup.chats` is only a default, and the person may have said no.
  if (project.orphaned || project.held !== undefined) return standing('broken');
  if (!project.backup.chats) return standing('off');
  if (await isKeptPrivate(croft, project)) return standing('private');
  // What is in such a folder may be a transcript without its beginning.
  if (sources.byKey.has(project.key) && readRestored(project) === undefined) return standing('refilling');
  return standing('due', scan.skipped);
}
