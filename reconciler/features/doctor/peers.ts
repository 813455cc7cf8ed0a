/** What stands between this machine and each of the others. */
import * as z from 'zod';
import { hasCommit } from '../../adapters/git/branches.ts';
import type { Croft } from '../../croft.ts';
import { version } from '../../package.ts';
import type { Peer } from '../machines/index.ts';
import { ask, lookOnce, upstreamTip } from '../peers/index.ts';
import { error, type Finding, ok, warning } from './finding.ts';

const checksSchema = z.object({
  checks: z.array(
    z.object({
      name: z.string(),
      status: z.enum(['ok', 'warning', 'error']),
      message: z.string(),
      fix: z.string().optional(),
    }),
  ),
});

/** Its own doctor runs with the environment that ssh gives, as every command from here does. */
export async function checkPeer(croft: Croft, peer: Peer): Promise<Finding[]> {
  const { version: theirs, isDown, syncFault, tip } = await lookOnce(croft, peer);
  const { checks } = checksSchema.parse(await ask(croft, peer, ['doctor', '--json', '--here'], { timeout: 90_000 }));
  const there = (words: string): string => `"croft on ${peer.name} ${words}"`;
  const findings = [
    isDown === true && warning('Croft is down there, so it takes no tasks', `${there('up --background')} starts it.`),
    theirs !== version && warning(`it runs Croft ${theirs}, and this machine ${version}`, 'Upgrade the older one.'),
    syncFault !== undefined && warning(`it cannot sync: ${syncFault}`, `${there('sync')} tries again.`),
    tip !== undefined &&
      !(await hasCommit(croft, tip)) &&
      warning(
        'it has commits that this machine lacks',
        'Run "croft sync". If that does not help, its workspace has another remote.',
      ),
    ...checks.map(
      ({ name, status, message, fix }) =>
        status !== 'ok' && { status, message: `${name}: ${message}`, fix: `There: ${fix}` },
    ),
  ].filter((finding) => finding !== false);
  return findings.length > 0 ? findings : [ok(`${peer.ssh}, Croft ${theirs}, up`)];
}

/** Tasks and their outcomes travel as commits. */
export async function checkSharing(croft: Croft): Promise<Finding> {
  if (!croft.tree.settings.autoCommit)
    return error('with autoCommit off, no other machine learns how a task stands', 'Turn it on in croft.yaml.');
  return (await upstreamTip(croft))
    ? ok('the workspace is shared through its remote')
    : error('the workspace has not been pushed, so no machine shares it', 'Add a remote, and run "croft backup".');
}
