/** Each machine's last look is kept in a file, so that showing it never waits for the network. */
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../../schema/error.ts';
import { isSameMachine, type MachineStatus } from '../../../schema/machine-status.ts';
import { keyOf } from '../../../schema/names.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { defineStore, type StoreFile } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';
import { version } from '../../package.ts';
import { listPeers, type Peer } from '../machines/index.ts';
import { PeerError } from './connect.ts';
import { type Look, lookSchema } from './look.ts';

const seenSchema = z.object({
  look: lookSchema.optional(),
  seenAt: z.number().optional(),
  /** When it last answered, or failed to. */
  askedAt: z.number(),
  fault: z
    .object({ state: z.enum(['down', 'unreachable']), reason: z.string(), retryAt: z.number(), tries: z.number() })
    .optional(),
  /** The last of its tips that this machine has synced for, and the last of ours that it has been told of. */
  heard: z.string().optional(),
  told: z.string().optional(),
});

export type Seen = z.infer<typeof seenSchema>;

const store = defineStore({ path: '*.json', version: 1, schema: seenSchema, onDamage: 'rebuild' });

export const seenDir = ({ stateDir }: Croft): string => join(stateDir, 'machines');
export const seenFile = (croft: Croft, { name }: Peer): StoreFile<Seen> => store.at(seenDir(croft), name.toLowerCase());

export interface PeerView extends Partial<Seen> {
  peer: Peer;
  status: MachineStatus;
}

export const isUp = ({ status }: PeerView): boolean => status.state === 'up';

function remarkOn({ version: theirs, syncFault }: Look): string | null {
  if (syncFault !== undefined) return `cannot sync: ${syncFault}`;
  return theirs === version ? null : `runs Croft ${theirs}, and this machine ${version}`;
}

function statusOf(croft: Croft, { name }: Peer, { look, seenAt, fault }: Partial<Seen>): MachineStatus {
  const facts = { name, version: look?.version ?? null, lastSeen: seenAt ?? null };
  if (fault) return { ...facts, state: fault.state, reason: fault.reason };
  const isFresh = Math.abs(croft.now() - (seenAt ?? 0)) < 3 * croft.timings.heartbeatMs;
  if (look && isFresh) return { ...facts, state: 'up', reason: remarkOn(look) };
  return { ...facts, state: 'unknown', reason: look ? 'has not been heard from lately' : 'has not answered yet' };
}

export function readPeerViews(croft: Croft): PeerView[] {
  return listPeers(croft).map((peer) => {
    const seen = seenFile(croft, peer).read() ?? {};
    return { ...seen, peer, status: statusOf(croft, peer, seen) };
  });
}

export const listMachines = (croft: Croft): MachineStatus[] => readPeerViews(croft).map(({ status }) => status);

async function note(croft: Croft, peer: Peer, change: (before: Partial<Seen>) => Partial<Seen>): Promise<void> {
  let before: Partial<Seen> = {};
  const after = await seenFile(croft, peer).update((seen) => {
    before = seen ?? {};
    return { ...seen, ...change(before), askedAt: croft.now() };
  });
  const shown = (seen: Partial<Seen>): string => fingerprint([seen.look, statusOf(croft, peer, seen).reason]);
  if (shown(before) === shown(after)) return;
  const tasks = [before, after].flatMap(({ look }) => look?.tasks ?? []);
  croft.events.emit('peers', [...new Set(tasks.map(({ project }) => keyOf(project)))]);
}

export function noteLook(croft: Croft, peer: Peer, look: Look): Promise<void> {
  if (!isSameMachine(look.machine, peer.name)) {
    const hint = `List it under that name, or start Croft there once with CROFT_MACHINE=${peer.name}.`;
    throw new PeerError(peer, 'failed', `calls itself "${look.machine}"`, hint);
  }
  const down = { state: 'down', reason: 'answers, but Croft is down there', retryAt: 0, tries: 0 } as const;
  return note(croft, peer, () => (look.isDown ? { fault: down } : { look, seenAt: croft.now(), fault: undefined }));
}

export const LONGEST_RETRY_MS = 5 * 60_000;

export function noteFault(croft: Croft, peer: Peer, error: unknown): Promise<void> {
  const known = error instanceof PeerError ? error : undefined;
  const reason = [known?.reason ?? `gives an answer that cannot be read: ${messageOf(error)}`, known?.hint]
    .filter(Boolean)
    .join('. ');
  return note(croft, peer, ({ fault: { tries = 0 } = {} }) => {
    const wait = known?.kind === 'refused' ? LONGEST_RETRY_MS : Math.min(croft.timings.retryMs * 1.5 ** tries, 20_000);
    return { fault: { state: 'unreachable', reason, tries: tries + 1, retryAt: croft.now() + wait } };
  });
}
