import { appendFileSync, chmodSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { syncAndErase } from '../../reconciler/doors/actions.ts';
import { KEEPERS } from '../../reconciler/doors/keepers.ts';
import { backupControllers } from '../../reconciler/features/backup/controllers.ts';
import { successionControllers } from '../../reconciler/features/backup/snapshots/succession.ts';
import { commitControllers } from '../../reconciler/features/commits/commit.ts';
import { noteWrite } from '../../reconciler/features/commits/written.ts';
import { forgetControllers } from '../../reconciler/features/forget/erase.ts';
import { moveControllers } from '../../reconciler/features/moves/controllers.ts';
import { joinControllers } from '../../reconciler/loop/controller.ts';
import { reconcileOnce } from '../../reconciler/loop/once.ts';
import { sandbox, type Sandbox } from './sandbox.ts';

/** One thing said, as a record whose id is its text. */
export const line = (text: string, parentUuid?: string) =>
  `${JSON.stringify({ type: 'user', uuid: text, parentUuid, message: { role: 'user', content: text } })}\n`;

/** Adds what the tests of backup need to a sandbox. */
export function withBackup<Box extends Sandbox>(box: Box) {
  return Object.assign(box, {
    /** One pass of the backup controllers in the test's own process. Gives the problems that they show. */
    async pass(now?: () => number) {
      const croft = box.open(now);
      await reconcileOnce(
        croft,
        joinControllers(
          moveControllers(KEEPERS),
          successionControllers(KEEPERS),
          commitControllers,
          forgetControllers(KEEPERS),
          backupControllers,
        ),
      );
      return croft.faults.keys().flatMap((key) => croft.faults.of(key).map(({ message }) => message));
    },
    say(chat: string, text: string, parent?: string) {
      mkdirSync(dirname(box.path(chat)), { recursive: true });
      appendFileSync(box.path(chat), line(text, parent));
    },
    /** Writes a file as Croft does. */
    async croftWrites(file: string, after: string, batched = false) {
      const before = box.exists(file) ? box.read(file) : undefined;
      box.write(file, after);
      await noteWrite(box.open(), { file, before, after, message: `Write ${file}`, batched });
    },
    async commit(message = 'Edit by hand') {
      await box.git('add', '-A');
      await box.git('commit', '-m', message);
    },
    script(file: string, body: string) {
      box.write(file, `#!/bin/sh\n${body}\n`);
      chmodSync(box.path(file), 0o755);
    },
    subjects: async () => (await box.git('log', '--format=%s')).split('\n'),
    status: () => box.git('status', '--porcelain', '--untracked-files=all'),
    snapshot: async () => (await box.git('ls-tree', '-r', '--name-only', 'refs/croft/chats')).split('\n'),
    /** Has git remove the ignored files under a live agent, which may write a new one before its folder has gone. */
    async wipe(...args: string[]) {
      await box.git(...args).catch((error) => {
        if (!error.stderr.includes('Directory not empty')) throw error;
      });
    },
    /** Pushes to a new bare repository, and gives its path. */
    async publish() {
      const remote = join(box.dir, 'remote.git');
      await box.git('init', '--bare', '-b', 'main', remote);
      await box.git('remote', 'add', 'origin', remote);
      await box.git('push', '-u', 'origin', 'main');
      return remote;
    },
    cloneFrom: (remote: string) => box.gitIn(box.dir, 'clone', remote, box.root),
  });
}

/** Machine "here", with chats backed up and one committed notebook, garden. */
export async function workspace(env?: Record<string, string>) {
  const box = withBackup(await sandbox({ env }));
  box.write('garden/project.yaml', 'name: Garden\n');
  box.write('garden/CHANGELOG.md', '# Changelog\n\n## 2026-01-01\n\n- Began.\n');
  box.write('garden/notes.md', 'Beans.\n');
  await box.commit('Add garden');
  return box;
}

/** Another machine, with a clone of the remote. */
export async function machine(name: string, remote: string) {
  const box = withBackup(await sandbox({ init: false, env: { CROFT_MACHINE: name } }));
  await box.cloneFrom(remote);
  return box;
}

export async function sync(...boxes: Sandbox[]) {
  for (const box of boxes) await syncAndErase(box.open(), {});
}

/** Two machines that have synced garden with its chats, and a way to restore a third from their remote. */
export async function pair(prepare: (box: Workspace) => void = (box) => box.say('garden/.chats/a.jsonl', 'one')) {
  const here = await workspace();
  prepare(here);
  const remote = await here.publish();
  await sync(here);
  const there = await machine('there', remote);
  await there.pass();
  await sync(there);
  const clone = async () => {
    const box = await machine('new', remote);
    await box.pass();
    return box;
  };
  return { here, there, remote, clone };
}

export type Workspace = Awaited<ReturnType<typeof workspace>>;
