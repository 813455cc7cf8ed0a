import { CroftError, messageOf } from '../../../schema/error.ts';
import { isInitialised } from '../../adapters/tree/root.ts';
import type { Croft } from '../../croft.ts';
import { hasMachines, listPeers } from '../machines/index.ts';
import { checkClaude, checkLinks, checkLogin, checkTrust } from './claude.ts';
import { checkEngine, listEngines } from './engines.ts';
import { error, type Finding } from './finding.ts';
import { checkGitHub, usesGitHub } from './github.ts';
import { checkGit, checkNode, checkTmux, checkWatches } from './machine.ts';
import { checkPeer, checkSharing } from './peers.ts';
import { checkSandbox } from './sandbox.ts';
import { checkBackup, checkPaths, checkWorkspace } from './workspace.ts';

export interface Check extends Finding {
  name: string;
}

type Examine = (croft: Croft) => Finding | Finding[] | Promise<Finding | Finding[]>;

/** A check that cannot be made is a finding too, and does not stop the others. */
async function run(croft: Croft, name: string, examine: Examine): Promise<Check[]> {
  try {
    return [await examine(croft)].flat().map((finding) => ({ name, ...finding }));
  } catch (cause) {
    const fix = (cause instanceof CroftError && cause.hint) || 'Mend that, and run "croft doctor" again.';
    return [{ name, ...error(messageOf(cause), fix) }];
  }
}

/** Everything that Croft needs of this machine. A check is left out where what it depends on is missing. */
export async function diagnose(croft: Croft): Promise<Check[]> {
  const runAll = async (checks: Record<string, Examine | false>): Promise<Check[]> =>
    (
      await Promise.all(Object.entries(checks).map(async ([name, each]) => (each ? run(croft, name, each) : [])))
    ).flat();
  const programs = await runAll({
    node: checkNode,
    git: checkGit,
    tmux: checkTmux,
    claude: checkClaude,
    sandbox: checkSandbox,
  });
  const works = (program: string): boolean =>
    programs.some(({ name, status }) => name === program && status !== 'error');
  const hasRoot = isInitialised(croft.root);
  const rest = await runAll({
    login: works('claude') && checkLogin,
    workspace: checkWorkspace,
    paths: hasRoot && checkPaths,
    trust: hasRoot && checkTrust,
    links: hasRoot && checkLinks,
    watches: hasRoot && checkWatches,
    backup: hasRoot && works('git') && checkBackup,
    machines: hasRoot && works('git') && hasMachines(croft) && checkSharing,
  });
  const engines = await Promise.all(
    [...(hasRoot ? listEngines(croft) : [])].map(([name, project]) =>
      run(croft, name, () => checkEngine(croft, project, name)),
    ),
  );
  const forges: Check[] = [];
  for (const project of hasRoot ? croft.tree.all().filter(usesGitHub) : [])
    forges.push(...(await run(croft, 'github', () => checkGitHub(croft, project))));
  const peers = listPeers(croft);
  const others = await Promise.all(peers.map((peer) => run(croft, peer.name, () => checkPeer(croft, peer))));
  return [...programs, ...rest, ...engines.flat(), ...forges, ...others.flat()];
}
