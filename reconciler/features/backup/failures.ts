/** What went wrong in the last backup or sync. A part that fails is noted, and the other parts go on. */

import * as z from 'zod';
import { hintOf, messageOf } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { GitError } from '../../adapters/git/errors.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { upstreamOf } from '../../adapters/git/remote.ts';
import { pushedChatsRef } from '../../adapters/git/snapshots.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';

const failureSchema = z.object({ message: z.string(), hint: z.string() });
const PARTS = ['commit', 'snapshot', 'push', 'push-chats', 'erase'] as const;

export type BackupFailure = z.infer<typeof failureSchema>;
export type Part = (typeof PARTS)[number];

const failures = defineStore({
  path: 'backup/failures.json',
  version: 1,
  schema: z.object({
    parts: z.partialRecord(z.enum(PARTS), failureSchema),
    /** What `readTracking` gave when the push last failed. */
    tracking: z.string().optional(),
  }),
  onDamage: 'rebuild',
});

const WAYS_OUT: Record<Part, [what: string, hint: string]> = {
  commit: ['your changes could not be committed', 'Mend that, and run "croft backup" again.'],
  snapshot: ['the chats could not be snapshotted', 'Mend that, and run "croft backup" again.'],
  push: ['the last push failed', 'Mend that, and run "croft backup" again.'],
  'push-chats': [
    'the chats could not be pushed',
    'If a chat holds a secret, "croft forget <slug> <chat> --yes" erases it from the history too.',
  ],
  erase: [
    'a forgotten chat may still be on the remote',
    '"croft sync" tries again. The host must allow forced pushes to croft-chats/*.',
  ],
};

const MAX_HOST_TEXT = 2000;

/** A host says which file it objects to some way into its message, so all that it said is kept. */
function describeFailure(part: Part, error: unknown): BackupFailure {
  const [what, hint] = WAYS_OUT[part];
  const said =
    error instanceof GitError ? (error.output.match(/(?<=^remote: )(?!.*\d+% \(|Total ).*\w.*/gm) ?? []) : [];
  const cause = said.length > 0 ? `the host said: ${oneLine(said.join(' '), MAX_HOST_TEXT)}` : messageOf(error);
  return { message: `${what}: ${cause}`, hint: hintOf(error) ?? hint };
}

export function readFailures({ stateDir }: Croft): Partial<Record<Part, BackupFailure>> {
  return failures.at(stateDir).read()?.parts ?? {};
}

/** Where git last saw the remote's copies of the branch and of the chats. Any push that sends something changes this. */
async function readTracking(croft: Croft): Promise<string | undefined> {
  const upstream = upstreamOf(await readConfig(croft));
  if (upstream === undefined) return undefined;
  const refs = [upstream.tracking, pushedChatsRef(upstream.remote, croft.machine)];
  return (await Promise.all(refs.map((ref) => resolveRef(croft, ref)))).join(' ');
}

/** Whether the last push failed, and git has no sign that the remote has answered since, as to a plain `git push`. */
export async function isRemoteInDoubt(croft: Croft): Promise<boolean> {
  const { parts, tracking } = failures.at(croft.stateDir).read() ?? {};
  return parts?.push !== undefined && tracking !== undefined && tracking === (await readTracking(croft));
}

async function note(croft: Croft, part: Part, failure: BackupFailure | undefined): Promise<void> {
  // Git itself may be what has failed, which must not keep the failure from being noted.
  const tracking = part === 'push' && failure ? await readTracking(croft).catch(() => undefined) : undefined;
  await failures.at(croft.stateDir).update(
    (saved) =>
      (failure ?? saved) && {
        parts: { ...saved?.parts, [part]: failure },
        tracking: part === 'push' ? tracking : saved?.tracking,
      },
  );
}

/** Runs a part that the rest cannot do without. Its failure is noted, and thrown. */
export async function noting<Result>(croft: Croft, part: Part, work: () => Promise<Result>): Promise<Result> {
  try {
    const result = await work();
    await note(croft, part, undefined);
    return result;
  } catch (error) {
    if (!croft.stopping.aborted) await note(croft, part, describeFailure(part, error));
    throw error;
  }
}

/** Runs a part that the rest can do without. False if it failed. */
export function trying(croft: Croft, part: Part, work: () => Promise<boolean>): Promise<boolean> {
  return noting(croft, part, work).catch(() => false);
}
