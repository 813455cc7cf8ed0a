import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { commitOnly } from '../../../reconciler/adapters/git/commit.ts';
import { repoHold } from '../../../reconciler/adapters/git/hold.ts';
import { saveText } from '../../../reconciler/adapters/git/saved.ts';
import { AMEND_MS, planCommit } from '../../../reconciler/features/commits/commit.ts';
import { commitRemoval, commitWritten } from '../../../reconciler/features/commits/written.ts';
import { workspace } from '../../support/backup.ts';
import { until } from '../../support/sandbox.ts';

describe('when Croft commits', () => {
  const entry = { path: 'a', writes: [], message: 'Write', batched: true, since: 100_000, doubted: false };
  it.each([
    ['an action that was cut short, after a moment', { batched: false }, undefined, 101_000],
    ['an action, even on top of a fresh commit', { batched: false }, 99_000, 101_000],
    ['a sweep, when its batch is full', {}, undefined, 160_000],
    ["a sweep, once the person's commit is too old to amend", {}, 99_000, 99_000 + AMEND_MS],
    ['a sweep, without waiting for a commit dated next year', {}, 9e12, 160_000],
  ])('%s', (_name, change, personCommittedAt, due) => {
    const observed = { entries: [{ ...entry, ...change }], batchMs: 60_000, graceMs: 1000, personCommittedAt };
    expect(planCommit(observed, due - 1)).toEqual({ steps: [], recheckAt: due });
    expect(planCommit(observed, due).steps).toHaveLength(1);
  });
});

describe("Croft's own commits", () => {
  it("hold its own files, and none of the person's staged or unstaged work", async () => {
    const box = await workspace();
    box.write('staged.md', 'Mine.\n');
    await box.git('add', 'staged.md');
    box.write('garden/notes.md', 'Beans, and my peas.\n');
    await box.croftWrites('garden/notes.md', 'Beans, and my peas.\nOn top of an edit.\n');
    await box.croftWrites('garden/edited-after.md', 'By Croft.\n');
    box.write('garden/edited-after.md', 'By Croft, and by me.\n');
    await box.croftWrites('garden/[é] *.md', 'Once.\n');
    await box.croftWrites('garden/[é] *.md', 'Twice.\n');
    await box.croftWrites('garden/.chats/ignored', 'Ignored.\n');
    await commitWritten(box.open());

    expect(await box.git('-c', 'core.quotePath=off', 'show', '--name-only', '--format=%an: %s')).toBe(
      'Croft: Write garden/[é] *.md\n\ngarden/[é] *.md',
    );
    expect(await box.status()).toBe(' M garden/notes.md\nA  staged.md\n?? garden/edited-after.md');
  });

  it('leave a version that the person staged alone', async () => {
    const box = await workspace();
    box.write('garden/notes.md', 'Staged.\n');
    await box.git('add', '-A');
    box.write('garden/notes.md', 'Beans.\n');
    await box.croftWrites('garden/notes.md', 'By Croft.\n');
    await commitWritten(box.open());
    expect(await box.git('show', ':garden/notes.md')).toBe('Staged.');
    expect((await box.subjects())[0]).toBe('Add garden');
  });

  it('need no identity, run no hook, ask for no signature, and cope with CRLF checkouts', async () => {
    const box = await workspace();
    for (const hook of ['pre-commit', 'prepare-commit-msg']) box.script(`.git/hooks/${hook}`, 'exit 1');
    const config = { 'commit.gpgsign': 'true', 'gpg.program': 'false', 'user.useConfigOnly': 'true' };
    for (const pair of Object.entries({ ...config, 'core.autocrlf': 'true' })) await box.git('config', ...pair);
    box.write('garden/notes.md', 'Beans.\r\n');
    await box.croftWrites('garden/notes.md', 'Beans.\r\nPeas.\r\n');
    await commitWritten(box.open());
    expect(await box.git('show', 'HEAD:garden/notes.md')).toBe('Beans.\nPeas.');
  });

  it('wait out a detached HEAD, a merge, a rebase and unmerged paths, and say so', async () => {
    const box = await workspace();
    await box.git('checkout', '-b', 'side');
    box.write('garden/notes.md', 'Side.\n');
    await box.commit('Side');
    await box.git('checkout', 'main');
    box.write('garden/notes.md', 'Main.\n');
    await box.commit('Main');
    await box.croftWrites('new.md', 'By Croft.\n');

    for (const [reason, begin, end] of [
      ['HEAD is detached', ['checkout', '--detach'], ['checkout', 'main']],
      ['a merge is under way', ['merge', 'side'], ['merge', '--abort']],
      ['a rebase is under way', ['rebase', 'side'], ['rebase', '--abort']],
      ['some paths are unmerged', ['merge', '--squash', 'side'], ['reset', '--hard']],
    ] as const) {
      await box.git(...begin).catch(() => {});
      await commitWritten(box.open());
      expect(await box.pass()).toEqual([expect.stringContaining(reason)]);
      expect(await box.status()).toContain('?? new.md');
      await box.git(...end);
    }
    expect(await repoHold(box.root, box.env)).toBeUndefined();
    expect(await box.pass()).toEqual([]);
    expect((await box.subjects())[0]).toBe('Write new.md');
  });

  it("gather sweeps into one, after the person's last commit has aged", async () => {
    const box = await workspace();
    await box.croftWrites('garden/OVERVIEW.md', 'Green.\n', true);
    await box.croftWrites('OVERVIEW.md', 'All well.\n', true);
    await box.pass();
    expect((await box.subjects())[0]).toBe('Add garden');
    await box.pass(() => Date.now() + AMEND_MS);
    expect((await box.subjects()).slice(0, 2)).toEqual(['Write garden/OVERVIEW.md, and 1 more', 'Add garden']);
  });

  it('record a deleted project, and nothing at all with autoCommit off', async () => {
    const box = await workspace();
    rmSync(box.path('garden'), { recursive: true });
    await commitRemoval(box.open(), box.path('garden'), 'Delete garden');
    expect(await box.status()).toBe('');
    box.write('croft.yaml', 'autoCommit: false\n');
    await box.croftWrites('new.md', 'By Croft.\n');
    await box.pass();
    expect((await box.subjects())[0]).toBe('Delete garden');
  });

  it("never remove a lock that the person's git holds, and go through once it is gone", async () => {
    const box = await workspace();
    box.write('.git/index.lock', '');
    await box.croftWrites('new.md', 'By Croft.\n');
    expect(await box.pass()).toEqual([expect.stringContaining('index.lock')]);
    rmSync(box.path('.git/index.lock'));
    expect(await box.pass()).toEqual([]);
    expect(await box.status()).toBe('');
  });

  it('work in a root that is a linked worktree', async () => {
    const box = await workspace();
    await box.git('worktree', 'add', '-b', 'other', join(box.dir, 'linked'));
    box.root = join(box.dir, 'linked');
    await box.croftWrites('new.md', 'By Croft.\n');
    box.say('garden/.chats/a.jsonl', 'one');
    expect(await box.pass()).toEqual([]);
    expect((await box.subjects())[0]).toBe('Write new.md');
    expect(await box.snapshot()).toEqual(['garden/.chats/a.jsonl']);
    box.root = join(box.dir, 'root');
  });

  it('leave the message of a commit that the person is writing alone', async () => {
    const box = await workspace();
    const editor = join(box.dir, 'editor');
    const editing = join(box.dir, 'editing');
    box.script(editor, `echo Mine > "$1"; touch ${editing}; while [ -e ${editing} ]; do sleep 0.05; done`);
    box.write('mine.md', 'Mine.\n');
    await box.git('add', 'mine.md');
    const person = box.git('-c', `core.editor=${editor}`, 'commit').catch((error: Error) => error.message);
    await until(() => box.exists(editing));
    await box.croftWrites('new.md', 'By Croft.\n');
    await commitWritten(box.open());
    rmSync(editing);

    // Git refuses a commit whose branch has moved meanwhile, and keeps its message.
    expect(await person).toContain('cannot lock ref');
    await box.git('commit', '--file', '.git/COMMIT_EDITMSG');
    expect((await box.subjects()).slice(0, 2)).toEqual(['Mine', 'Write new.md']);
    expect(await box.git('show', '--name-only', '--format=')).toBe('mine.md');
  });

  it.each<[string, ...string[][]]>([
    ['a split index', ['config', 'core.splitIndex', 'true'], ['update-index', '--split-index']],
    ['a version 4 index', ['update-index', '--index-version', '4']],
    ['a sparse checkout', ['sparse-checkout', 'set', '--cone', 'elsewhere']],
  ])('keep what is staged in %s', async (_name, ...commands) => {
    const box = await workspace();
    for (const command of commands) await box.git(...command);
    box.write('staged.md', 'Mine.\n');
    await box.git('add', 'staged.md');
    await box.croftWrites('new.md', 'By Croft.\n');
    await commitWritten(box.open());
    expect(await box.git('show', '--name-only', '--format=')).toBe('new.md');
    expect(await box.status()).toBe('A  staged.md');
  });

  it('leave a file unstaged that is written again in the middle of one, so that the next takes it', async () => {
    const box = await workspace();
    await box.git('config', 'filter.late.clean', 'cat; echo second > next && mv next garden/task.md');
    box.write('.git/info/attributes', 'task.md filter=late\n');
    box.write('garden/task.md', 'first\n');
    await commitOnly(box.open(), [{ path: 'garden/task.md', kind: 'untracked', staged: false }], 'Write');
    expect([await box.git('show', 'HEAD:garden/task.md'), await box.status()]).toEqual(['first', ' M garden/task.md']);
  });

  it('can be the first of a repository', async () => {
    const box = await workspace();
    await box.git('update-ref', '-d', 'HEAD');
    rmSync(box.path('.git/index'));
    await box.croftWrites('new.md', 'By Croft.\n');
    await commitWritten(box.open());
    expect(await box.subjects()).toEqual(['Write new.md']);
    expect(await box.git('ls-files')).toBe('new.md');
  });

  it.each([
    ['the branch is locked', '.git/refs/heads/main.lock', 'main.lock'],
    ['a merge has just begun', '.git/MERGE_HEAD', 'merge'],
    ['a filter hangs', '.git/info/attributes', 'no answer'],
  ])('leave the index as it was, and unlocked, when %s', async (_name, file, cause) => {
    const box = await workspace();
    await box.git('config', 'filter.hang.clean', 'sleep 600');
    box.write('new.md', 'By Croft.\n');
    box.write(file, 'new.md filter=hang\n');
    const repo = { root: box.root, env: { ...box.env, CROFT_GIT_TIMEOUT: '3' } };
    const change = { path: 'new.md', kind: 'untracked', staged: false } as const;
    await expect(commitOnly(repo, [change], 'Write')).rejects.toThrow(cause);
    expect(box.exists('.git/index.lock')).toBe(false);
    expect(await box.status()).toBe('?? new.md');
  });

  it('cost a person who stages, commits, amends, stashes and rebases meanwhile nothing', async () => {
    const box = await workspace();
    const ROUNDS = 6;
    /** As a person does on meeting "index.lock exists". */
    const insist = async (...args: string[]) => {
      for (;;) {
        const error = await box.git(...args).then(
          () => undefined,
          (failure: Error) => failure,
        );
        if (error === undefined) return;
        if (!/\.lock|cannot lock ref|[cC]ould not write|Cannot save|not uptodate/.test(error.message)) throw error;
      }
    };
    let busy = true;
    let written = 0;
    // An aborted rebase discards any edit made during it, which is why Croft does not sweep then.
    let sweeping = true;
    const entries = [];
    const croft = (async () => {
      while (busy) {
        await box.croftWrites(`garden/croft-${written}.md`, `${written++}\n`);
        if (sweeping) {
          entries.push(`- Entry ${written}.\n`);
          await box.croftWrites('garden/CHANGELOG.md', box.read('garden/CHANGELOG.md') + entries.at(-1));
        }
        await commitWritten(box.open());
      }
    })();
    try {
      for (let round = 0; round < ROUNDS; round++) {
        const file = `mine-${round}.md`;
        const draft = `draft-${round}.md`;
        sweeping = true;
        box.write(file, 'First.\n');
        await insist('add', file);
        await insist('commit', '-m', `Mine ${round}`);
        box.write(file, 'Amended.\n');
        await insist('add', file);
        await insist('commit', '--amend', '-m', `Mine ${round}, amended`);
        sweeping = false;
        box.write(draft, 'Draft.\n');
        await insist('add', draft);
        await insist('stash', 'push', '--', draft).catch(() => {});
        await box.git('rebase', '--force-rebase', 'HEAD~1').catch(() => {});
        while (box.exists('.git/rebase-merge'))
          await box.git('rebase', '--continue').catch(() => insist('rebase', '--abort'));
      }
    } finally {
      busy = false;
      await croft;
    }
    await box.pass(() => Date.now() + 60_000);

    const stashed = await box.git('log', '--walk-reflogs', '--first-parent', '-m', '--name-only', 'refs/stash');
    // An amend or a rebase makes the person the committer, so only the reflog has all commits as Croft made them.
    const byCroft = await box.git(
      'log',
      '--walk-reflogs',
      '--committer=Croft',
      '--name-only',
      '--format=',
      '--grep=^Write',
    );
    for (let round = 0; round < ROUNDS; round++) {
      expect(await box.git('show', `HEAD:mine-${round}.md`)).toBe('Amended.');
      expect(box.exists(`draft-${round}.md`) || stashed.includes(`draft-${round}.md`)).toBe(true);
    }
    expect(box.read('garden/CHANGELOG.md')).toContain(entries.join(''));
    expect(await box.git('show', 'HEAD:garden/CHANGELOG.md')).toContain(entries.join('').trimEnd());
    expect(byCroft).toContain('croft-');
    expect(byCroft).toContain('garden/CHANGELOG.md');
    expect(byCroft).not.toMatch(/mine|draft/);
    expect(await box.git('fsck', '--strict', '--no-dangling')).toBe('');
  });
});

it('keeps every version of a text that it saves', async () => {
  const box = await workspace();
  const first = await saveText(box.root, 'garden/OVERVIEW.md', 'First.', box.env);
  await saveText(box.root, 'garden/OVERVIEW.md', 'Second.', box.env);
  await box.git('gc', '--prune=now');
  expect(await box.git('show', first)).toBe('First.');
  expect(await box.git('show', 'refs/croft/saved:garden/OVERVIEW.md')).toBe('Second.');
});
