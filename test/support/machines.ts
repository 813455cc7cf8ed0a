/** Several scratch machines that share one workspace through a remote, and reach each other through real sshds. */

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { withLock } from '../../reconciler/adapters/state/lock.ts';
import { shellQuote } from '../../reconciler/adapters/shell/quote.ts';
import { withIndex } from '../../reconciler/features/commits/written.ts';
import { cliScript } from '../../reconciler/package.ts';
import { type Machine, type MachineOptions, scratchMachine } from './machine.ts';
import { startSshd } from './sshd.ts';
import { NO_SWEEPER, workOnTask } from './task-model.ts';

interface Options {
  /** The first is the person's own. */
  names?: string[];
  /** Those that croft.yaml lists, and that have an sshd. All but the first by default. */
  listed?: string[];
  /** More of the project.yaml of `app`. */
  yaml?: string;
  /** For every machine. */
  each?: MachineOptions;
}

function writeProgram(box: Machine, name: string, line: string) {
  box.write(join(box.dir, 'bin', name), `#!/bin/sh\nexec ${line} "$@"\n`);
  chmodSync(join(box.dir, 'bin', name), 0o755);
}

async function openMember(name: string, isFirst: boolean, options?: MachineOptions) {
  const box = await scratchMachine({ ...options, claude: true, init: isFirst, env: { CROFT_MACHINE: name } });
  box.claude.mock.options.respond = workOnTask;
  // ssh finds ~/.ssh without HOME, so its config must be named.
  writeProgram(box, 'ssh', `${execaSync('which', ['ssh']).stdout} -F ${box.dir}/ssh-config`);
  box.env.PATH = `${box.dir}/bin:${box.env.PATH}`;
  const variables = Object.entries(box.env).map(([key, value]) => shellQuote(`${key}=${value}`));
  writeProgram(box, 'croft', `env ${variables.join(' ')} ${process.execPath} ${cliScript}`);
  const file = (task: string) => `app/tasks/${task}.md`;
  return Object.assign(box, {
    name,
    /** Where it has the repository of `app`. Only the first has its `path`. */
    app: isFirst ? join(box.home, 'app') : box.path('app/origin'),
    source: (task: string) => box.read(file(task)),
    queue: (task: string, text: string, front = '') =>
      box.write(file(task), `---\nstatus: queued\n${front && `${front}\n`}---\n# Do ${task}\n${text}\n`),
    mark: (task: string, status: string) =>
      box.write(file(task), box.read(file(task)).replace(/^status: \w+/m, `status: ${status}`)),
    /** As a person does: commit, take in what is new, and push. */
    async publish() {
      // A Croft that is up commits and syncs a saved task too, so the two take turns.
      await withLock(box.path('.git/croft/backup/sync'), () =>
        withIndex(box.open(), async () => {
          await box.gitIn('.', 'add', '-A');
          await box.gitIn('.', 'commit', '--allow-empty', '-m', 'Edit');
          await box.gitIn('.', 'pull', '--no-rebase', '--no-edit');
          await box.gitIn('.', 'push');
        }),
      );
    },
    /** How often its model has been given this task to do. */
    starts: (task: string) =>
      box.claude.requests.filter(({ kind, prompt }) => kind !== 'title' && prompt.includes(`# Do ${task}\n`)).length,
  });
}

export type Member = Awaited<ReturnType<typeof openMember>>;

/** A project `app`, whose `path` only the first machine has. Croft is up nowhere yet. */
export async function openMachines({
  names = ['laptop', 'server'],
  listed = names.slice(1),
  yaml = '',
  each,
}: Options = {}) {
  const all = await Promise.all(names.map((name, at) => openMember(name, at === 0, each)));
  const [first, ...others] = all;
  const [remote, origin] = ['workspace.git', 'origin.git'].map((name) => join(first.dir, 'remotes', name));
  await first.gitIn(await first.repo('seed'), 'clone', '--bare', '.', origin);
  await first.git('clone', origin, first.app);
  await first.git('init', '--bare', '-b', 'main', remote);

  const hosts = all.filter(({ name }) => listed.includes(name));
  const sshds = Object.fromEntries(
    await Promise.all(hosts.map(async (box) => [box.name, await startSshd(box)] as const)),
  );
  for (const box of all)
    box.write(
      join(box.dir, 'ssh-config'),
      (await Promise.all(listed.map((name) => sshds[name].invite(box, name)))).join(''),
    );
  const entries = hosts.map(({ name, root, dir }) => `  ${name}: { root: ${root}, command: ${dir}/bin/croft }\n`);
  first.write(
    'croft.yaml',
    `sweepMinutes: 0\ndefaults: { backup: { chats: true } }\n${entries.length > 0 ? 'machines:\n' : ''}${entries.join('')}`,
  );
  first.write('app/project.yaml', `name: App\npath: ~/app\nrepo: ${origin}\n${yaml}\n${NO_SWEEPER}`);
  first.write('app/.gitignore', '/.chats/\n/.work/\n/origin/\n');
  await first.git('add', '-A');
  await first.git('commit', '-m', 'Begin');
  await first.git('remote', 'add', 'origin', remote);
  await first.git('push', '-u', 'origin', 'main');
  for (const box of others) {
    await box.gitIn(box.dir, 'clone', remote, box.root);
    await box.gitIn(box.dir, 'clone', origin, box.app);
  }
  for (const box of all) for (const dir of [box.root, box.app]) await box.claude.trust(dir);

  return {
    all,
    laptop: first,
    server: others[0],
    sshds,
    remote,
    origin,
    close: async () => {
      for (const sshd of Object.values(sshds)) sshd.close();
      await Promise.all(all.map((box) => box.close()));
    },
  };
}
