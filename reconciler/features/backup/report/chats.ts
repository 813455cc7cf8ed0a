/** Chats that no snapshot holds as they are now. */
import { slugOf } from '../../../../schema/names.ts';
import { namesOf } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { snapshotFolder } from '../snapshots/layout.ts';
import { readSources } from '../snapshots/sources.ts';
import { type ChatBackupState, chatBackupState } from '../snapshots/state.ts';
import type { Gap } from './gap.ts';

const GROUPS: [ChatBackupState['state'], Gap['kind'], what: string, hint: string][] = [
  [
    'off',
    'chats-off',
    'backup.chats is off',
    'Set it to true, in project.yaml or under defaults in croft.yaml, and commit that.',
  ],
  [
    'private',
    'chats-off',
    'backup.chats was off, and no commit since has turned it on',
    'If you mean it, run "croft backup --include <slug>".',
  ],
  ['due', 'chats-pending', 'changed since the last snapshot', '"croft backup" saves them now.'],
  [
    'refilling',
    'chats-pending',
    'the folder has yet to be refilled from the snapshot',
    '"croft backup" does that, and "croft status" shows what is in the way.',
  ],
  ['misnamed', 'chats-pending', 'the backup has that name for another project', '"croft backup" sorts that out.'],
  ['broken', 'chats-off', 'the project file is missing or has an error', 'See "croft check".'],
];

export async function chatGaps(croft: Croft): Promise<Gap[]> {
  const sources = await readSources(croft);
  const backupStates: ChatBackupState[] = [];
  for (const project of croft.tree.all()) backupStates.push(await chatBackupState(croft, project, sources));
  const groups = GROUPS.flatMap(([state, kind, what, hint]): Gap[] => {
    const projects = backupStates.filter((each) => each.state === state).map(({ project }) => slugOf(project.key));
    return projects.length === 0
      ? []
      : [{ kind, projects, message: `the chats of ${namesOf(projects)}: ${what}`, hint }];
  });
  const skipped = backupStates.flatMap(({ project: { key }, skipped: files }) =>
    files.map(({ name, cause }): Gap => ({
      kind: 'chats-skipped',
      projects: [slugOf(key)],
      message: `${snapshotFolder(key)}${name}: ${cause}`,
      hint: 'Mend it or move it out. Any earlier version stays in the backup.',
    })),
  );
  return [...groups, ...skipped];
}
