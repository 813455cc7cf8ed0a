/** What the agent commands share: naming an agent, and watching the reconciler do what was asked. */
import { CroftError } from '../../../../schema/error.ts';
import { keyOf, parseAgentId, slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import type { Session } from '../../../../schema/session.ts';
import type { Croft } from '../../../croft.ts';
import { findAgent, type NamedAgent, trust } from '../../../features/agents/index.ts';
import { askLine } from '../ask.ts';
import { impliedKey } from '../command.ts';
import { plain } from '../output.ts';

function isBareWord({ tree }: Croft, address: string): boolean {
  const key = parseAgentId(address)?.key;
  return !address.includes('/') && (key === undefined || !tree.read(key));
}

/** The project, where an address names one and no agent of it. */
export function projectNamedBy({ tree }: Croft, address: string): Project | undefined {
  const slug = address.toLowerCase().replace(/\/$/, '');
  return slug === '' ? undefined : tree.read(keyOf(slug));
}

export async function namedAgent(croft: Croft, address: string | undefined): Promise<NamedAgent> {
  // Only a bare word can depend on the directory, and finding that project may read the whole tree.
  const near = address === undefined || isBareWord(croft, address) ? await impliedKey(croft, undefined) : undefined;
  return findAgent(croft, address ?? `${slugOf(near ?? '')}/`, near);
}

export function describeSession({
  session_id,
  address = session_id,
  machine,
  status,
  reason,
  requests,
}: Session): string {
  const who = machine === undefined ? address : `${address} on ${machine}`;
  if (requests) return `${who} is ${status}: ${reason}. "croft answer ${address}" shows it`;
  return `${who} ${status === 'failed' ? 'has failed' : `is ${status}`}${reason ? `: ${reason}` : ''}`;
}

export function sessionError(session: Session, hint?: string): CroftError {
  const lines = [...(session.screen ? session.screen.split('\n') : []), ...(hint ? [hint] : [])];
  return new CroftError('unavailable', describeSession(session), lines.join('\n  ') || undefined);
}

/** On a terminal, asks the person the question that Claude Code is asking behind the scenes. True if they said yes. */
export async function offerTrust(croft: Croft, { project }: NamedAgent): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY || croft.env.CROFT_RUN) return false;

  const message = `Do you trust the files in ${project.workingDir}? Claude Code may read, edit and run them.`;
  if (!/^y(es)?$/i.test((await askLine(`${plain(message)} [y/N]`)) ?? '')) return false;

  await trust(croft, [project]);
  return true;
}
