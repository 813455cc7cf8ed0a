import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { KEEPERS } from '../../../reconciler/doors/keepers.ts';
import { snapshotDue } from '../../../reconciler/features/backup/snapshots/snapshot.ts';
import { readChatIndex, updateChatIndex } from '../../../reconciler/features/chats/chat-index.ts';
import { deleteProject } from '../../../reconciler/features/projects/delete.ts';
import { DEFAULT_TIMINGS } from '../../../schema/timings.ts';
import { line, machine, workspace } from '../../support/backup.ts';

const CHAT = 'garden/.chats/a.jsonl';

describe('a snapshot', () => {
  it.each([
    ['soon after a turn', { agents: 'idle' }, 11_500],
    ['later for a large chat', { agents: 'idle', bytes: 1e9 }, 100_000],
    ['every minute in a long turn', { agents: 'working' }, 60_000],
    ['soon after a suspend, whatever the size', { agents: 'none', bytes: 1e9 }, 11_500],
  ] as const)('is due %s', (_name, state, due) => {
    expect(snapshotDue({ changedAt: 10_000, savedAt: 0, bytes: 1000, ...state }, DEFAULT_TIMINGS)).toBe(due);
  });

  it('holds the chats that are backed up, byte for byte, and touches neither branch nor index', async () => {
    const box = await workspace();
    box.write('diary/project.yaml', 'name: Diary\nbackup: { chats: false }\n');
    box.write('.gitattributes', '* text eol=lf\n');
    await box.commit();
    box.write('garden/.chats/a/tool-results/é.txt', 'One\r\nTwo\r\n');
    for (const chat of [CHAT, '.chats/r.jsonl', 'diary/.chats/d.jsonl', 'orphan/.chats/o.jsonl']) box.say(chat, 'one');
    await box.git('config', 'core.quotePath', 'off');
    await box.pass();
    expect(await box.snapshot()).toEqual(['.chats/r.jsonl', CHAT, 'garden/.chats/a/tool-results/é.txt']);
    expect(await box.git('cat-file', '-s', 'refs/croft/chats:garden/.chats/a/tool-results/é.txt')).toBe('10');
    expect(await box.status()).toBe('');
    expect((await box.subjects())[0]).toBe('Edit by hand');
  });

  it('reads only the files that changed, and is not made twice', async () => {
    const box = await workspace();
    const bin = join(box.dir, 'bin');
    const read = join(box.dir, 'read');
    box.say(CHAT, 'one');
    box.say('garden/.chats/b.jsonl', 'one');
    await box.pass();
    const real = `PATH='${box.env.PATH}' git "$@"`;
    box.script(join(bin, 'git'), `case "$*" in *--stdin-paths*) tee -a ${read} | ${real};; *) ${real};; esac`);
    box.env.PATH = `${bin}:${box.env.PATH}`;
    box.say(CHAT, 'two');
    await box.pass();
    await box.pass();
    expect(readFileSync(read, 'utf8').match(/\n/g)).toHaveLength(1);
    expect(await box.git('rev-list', '--count', 'refs/croft/chats')).toBe('2');
  });

  it('costs what was added to a large chat, in pieces that cat puts together', async () => {
    const box = await workspace();
    const noise = (kilobytes: number) => box.say(CHAT, randomBytes(kilobytes * 375).toString('base64'));
    for (let n = 0; n < 400; n++) noise(50);
    await box.pass();
    noise(10);
    await box.pass();

    const added = await box.git('rev-list', '--objects', '--no-object-names', 'refs/croft/chats', '^refs/croft/chats^');
    const sizes = await Promise.all(added.split('\n').map((oid) => box.git('cat-file', '-s', oid)));
    expect(statSync(box.path(CHAT)).size).toBeGreaterThan(20e6);
    expect(sizes.reduce((sum, size) => sum + Number(size), 0)).toBeLessThan(300_000);
    await box.git('archive', '-o', '../chats.tar', 'refs/croft/chats');
    const join = `mkdir out; tar -xf chats.tar -C out; cat out/garden/.chats/.pieces/a.jsonl/* | cmp - root/${CHAT}`;
    await execa('sh', ['-ec', join], { cwd: box.dir });
  });

  it('holds a file that a host would refuse whole, and gives it back', async () => {
    const box = await workspace();
    box.write('garden/.chats/attachments/film.mov', 'Begin');
    truncateSync(box.path('garden/.chats/attachments/film.mov'), 101 * 2 ** 20);
    await box.pass();
    const listed = await box.git('ls-tree', '-r', '--format=%(objectsize)', 'refs/croft/chats');
    expect(Math.max(...listed.split('\n').map(Number))).toBeLessThan(10e6);
    await box.git('clean', '-fdx');
    await box.pass();
    expect(statSync(box.path('garden/.chats/attachments/film.mov')).size).toBe(101 * 2 ** 20);
  });

  it('gives a new project nothing of a deleted or renamed one that had its name', async () => {
    const box = await workspace();
    box.say(CHAT, 'one');
    await box.pass();
    renameSync(box.path('garden'), box.path('plot'));
    await box.pass();
    expect(await box.snapshot()).toEqual(['plot/.chats/a.jsonl']);
    await box.publish();
    await box.pass();
    await box.git('push');
    await deleteProject(box.open(), KEEPERS, 'plot');
    for (const slug of ['garden', 'plot']) box.write(`${slug}/project.yaml`, 'name: New\n');
    await box.pass();
    expect([box.exists('garden/.chats'), box.exists('plot/.chats')]).toEqual([false, false]);
  });
});

describe('a plain git push', () => {
  it.each([
    ['by default', [], ['croft-chats/here', 'main'], 'main'],
    ['with push.default=matching', ['push.default', 'matching'], ['croft-chats/here', 'main'], 'main'],
    ['with push.default=upstream', ['push.default', 'upstream'], ['croft-chats/here', 'main', 'trunk'], 'trunk'],
    ['with a refspec', ['remote.origin.push', 'main:refs/heads/mine'], ['croft-chats/here', 'main', 'mine'], 'mine'],
  ])('carries the chats and goes where it went before, %s', async (_name, setting, branches, target) => {
    const box = await workspace();
    const remote = await box.publish();
    if (target === 'trunk') await box.git('config', 'branch.main.merge', 'refs/heads/trunk');
    if (setting.length > 0) await box.git('config', ...setting);
    await box.git('branch', 'private');
    box.say(CHAT, 'one');
    await box.git('commit', '--allow-empty', '-m', 'Later');
    await box.pass();
    await box.git('push');
    expect((await box.gitIn(remote, 'branch', '--format=%(refname:short)')).split('\n')).toEqual(branches);
    expect(await box.gitIn(remote, 'log', '-1', '--format=%s', target)).toBe('Later');
  });

  it('is put back as it was when the snapshot is deleted', async () => {
    const box = await workspace();
    await box.publish();
    await box.pass();
    const before = await box.git('config', '--local', '--list');
    box.say(CHAT, 'one');
    await box.pass();
    box.write('garden/project.yaml', 'name: Garden\nbackup: { chats: false }\n');
    await box.git('update-ref', '-d', 'refs/croft/chats');
    await box.pass();
    expect(await box.git('config', '--local', '--list')).toBe(before);
  });

  it('still fast-forwards from a fresh clone on a machine of the same name', async () => {
    const first = await workspace();
    const remote = await first.publish();
    first.say(CHAT, 'one');
    await first.pass();
    await first.git('push');
    const second = await machine('here', remote);
    await second.pass();
    second.say(CHAT, 'two');
    await second.pass();
    await second.git('push');
    expect(await first.gitIn(remote, 'show', `croft-chats/here:${CHAT}`)).toBe((line('one') + line('two')).trim());
  });
});

describe('a restore', () => {
  it('joins a wiped chat to what its agent wrote since, and brings back the index', async () => {
    const box = await workspace();
    box.say(CHAT, 'one');
    await updateChatIndex(box.path('garden'), (index) => {
      index.chats.a = { agent: 'sky', swept: 3 };
      index.current.sky = 'a';
    });
    await box.pass();
    await box.git('clean', '-fdx');
    box.say(CHAT, 'two', 'one');
    await box.pass();
    expect(box.read(CHAT)).toBe(line('one') + line('two', 'one'));
    expect(await box.git('show', `refs/croft/chats:${CHAT}`)).toBe(box.read(CHAT).trim());
    expect(readChatIndex(box.path('garden'))).toMatchObject({ chats: { a: { swept: 3 } }, current: { sky: 'a' } });
  });

  it('refills many projects with one unpacking, and a damaged one stops no other', async () => {
    const here = await workspace();
    const slugs = ['garden', ...Array.from({ length: 20 }, (_, i) => `plot-${i}`)];
    for (const slug of slugs) {
      here.write(`${slug}/project.yaml`, `name: ${slug}\n`);
      here.say(`${slug}/.chats/a.jsonl`, slug);
      here.say(`${slug}/.chats/a/subagents/b.jsonl`, 'the same everywhere');
    }
    here.say('.chats/r.jsonl', 'root');
    await here.commit();
    const remote = await here.publish();
    await here.pass();
    await here.git('push');

    const there = await machine('there', remote);
    there.write('garden/.chats/index.json', '{');
    there.env.GIT_TRACE = join(there.dir, 'trace');
    expect(await there.pass()).toEqual([expect.stringContaining('garden/.chats/index.json is damaged')]);
    expect(there.read('.chats/r.jsonl')).toBe(line('root'));
    for (const slug of slugs) {
      expect(there.read(`${slug}/.chats/a.jsonl`)).toBe(line(slug));
      expect(there.read(`${slug}/.chats/a/subagents/b.jsonl`)).toBe(line('the same everywhere'));
    }
    // Only the damaged project tries again by itself.
    expect(readFileSync(there.env.GIT_TRACE, 'utf8').match(/git ls-tree -r.*plot-/g)).toHaveLength(1);
  });

  it('does not bring back a single chat that the person deleted', async () => {
    const box = await workspace();
    box.say(CHAT, 'one');
    box.say('garden/.chats/b.jsonl', 'one');
    await box.pass();
    rmSync(box.path(CHAT));
    await box.pass();
    expect(box.exists(CHAT)).toBe(false);
  });

  it("takes in another machine's new lines and chats, and never overwrites a chat that went its own way", async () => {
    const here = await workspace();
    const remote = await here.publish();
    for (const id of ['a', 'forked']) here.say(`garden/.chats/${id}.jsonl`, 'one');
    await updateChatIndex(here.path('garden'), (index) =>
      Object.assign(index, { chats: { a: {} }, current: { sky: 'a' } }),
    );
    await here.pass();
    await here.git('push');
    const there = await machine('there', remote);
    await there.pass();
    there.say('garden/.chats/forked.jsonl', 'there');

    for (const id of ['a', 'forked', 'cleared']) here.say(`garden/.chats/${id}.jsonl`, 'here, and at length');
    await updateChatIndex(here.path('garden'), (index) => (index.current.sky = 'cleared'));
    await here.pass();
    await here.git('push');
    await there.git('pull');
    await there.pass();
    expect(there.read(CHAT)).toBe(here.read(CHAT));
    expect(there.read('garden/.chats/forked.jsonl')).toBe(line('one') + line('there'));
    expect(readChatIndex(there.path('garden'))).toMatchObject({
      current: { sky: 'cleared' },
      chats: { a: { swept: here.read(CHAT).length } },
    });
  });
});
