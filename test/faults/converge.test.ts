import { cpSync, renameSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sandbox, until } from '../support/sandbox.ts';

const SLUGS = ['a', 'b', 'c', 'd'];
const KINDS = [
  'write',
  'write',
  'break',
  'vanish',
  'remove',
  'move',
  'copy',
  'settings',
  'commit',
  'stash',
  'pop',
  'reset',
  'clean',
  'create',
  'create',
  'archive',
  'promote',
  'delete',
] as const;
const moves = fc.record({
  kind: fc.constantFrom(...KINDS),
  slug: fc.constantFrom(...SLUGS),
  other: fc.constantFrom(...SLUGS),
  n: fc.nat(99),
});

it.each([1, 2, 3])(
  'ends any run of edits, git commands and actions where a fresh start would (seed %i)',
  async (seed) => {
    const box = await sandbox({ timings: { firstPagesMs: 0 } });
    const repo = await box.repo('hive');
    const running = await box.up();
    const { api } = running;
    const isFree = (slug: string, other: string) => box.exists(slug) && !box.exists(other);
    // Like a person's, a git command may be refused: there is nothing to stash, or Croft holds the index.
    const git = (...args: string[]) => box.gitIn('.', ...args).catch(() => {});

    for (const { kind, slug, other, n } of fc.sample(fc.noBias(moves), { seed, numRuns: 50 })) {
      const file = `${slug}/project.yaml`;
      await {
        write: () => box.write(file, `name: N${n}\nstarted: 2026-01-05\n${n % 3 === 0 ? `repo: ${repo}\n` : ''}`),
        break: () => box.write(file, 'name: [\n'),
        vanish: () => rmSync(box.path(file), { force: true }),
        remove: () => rmSync(box.path(slug), { recursive: true, force: true, maxRetries: 5 }),
        move: () => isFree(slug, other) && renameSync(box.path(slug), box.path(other)),
        copy: () => isFree(slug, other) && cpSync(box.path(slug), box.path(other), { recursive: true }),
        settings: () => box.write('croft.yaml', `defaults: {maxTurns: ${n + 1}}\n`),
        commit: () => git('add', '-A').then(() => git('commit', '-m', 'Edit')),
        stash: () => git('stash', '-u'),
        pop: () => git('stash', 'pop').then(() => git('reset')),
        reset: () => git('reset', '--hard'),
        clean: () => git('clean', '-fdx'),
        create: () => api('POST', '/api/projects', { name: slug }),
        archive: () => api('PUT', `/api/projects/${slug}`, { status: 'archived' }),
        promote: () => api('POST', `/api/projects/${slug}/promote`, { repo }),
        delete: () => api('DELETE', `/api/projects/${slug}?confirm=${slug}`),
      }[kind]();
    }

    // Each `plan` is a fresh process that has seen no event.
    await expect.poll(async () => (await box.json('plan')).steps).toEqual([]);
    const afresh = async () => {
      const [, ...projects] = box.open().tree.all();
      const served = (await api('GET', '/api/projects')).body.projects;
      const comparable = (list) =>
        JSON.parse(JSON.stringify(list.map((project) => ({ ...project, problems: undefined }))));
      expect(comparable(served)).toEqual(comparable(projects));
      return served;
    };
    const before = await until(afresh);
    await running.stop();
    expect((await box.json('reconcile')).steps).toEqual([]);
    expect((await box.json('status')).projects).toEqual(before);
  },
);
