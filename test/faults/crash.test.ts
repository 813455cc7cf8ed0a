import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Sandbox, sandbox, until } from '../support/sandbox.ts';
import { INJECT } from './support.ts';

const KILLS = 5;

/** Runs a command whole for p0, then kills it for p1, p2 … at one seeded point in each fifth of its work. */
async function killAlong(box: Sandbox, seed: number, command: (slug: string) => string[]) {
  const run = (n: number, at: number) => box.run(command(`p${n}`), { env: { ...INJECT, KILL_AT: String(at) } });
  const points = Number(/points: (\d+)/.exec((await run(0, 0)).stderr)![1]);
  const offsets = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: KILLS });
  const signals: unknown[] = [];
  for (const [n, offset] of offsets.entries())
    signals.push((await run(n + 1, 1 + Math.floor(((n + offset / 1000) * points) / KILLS))).signal);
  expect(signals).toContain('SIGKILL');
  return offsets.map((_, n) => `p${n + 1}`);
}

/** After a restart there is nothing left to do, nothing half-made, and no lock in the way. */
async function expectRecovery(box: Sandbox) {
  await box.up();
  await box.croft('new', 'after');
  await until(async () => (await box.json('plan')).steps.length === 0);
  expect(await box.json('check')).toEqual({ problems: [] });
  await until(async () => (await box.git('--no-optional-locks', 'ls-files', 'after')) !== '');
  await until(() => readdirSync(box.path('.git/croft/scratch')).length === 0);
  await box.git('fsck', '--strict');
}

async function withProjects(...flags: string[]) {
  const box = await sandbox();
  await Promise.all(Array.from({ length: KILLS + 1 }, (_, n) => box.croft('new', `p${n}`, ...flags)));
  return box;
}

it('makes a whole project or none, when killed during a create', async () => {
  const box = await sandbox();
  const repo = await box.repo('hive');
  const slugs = await killAlong(box, 1, (slug) => ['new', slug, '--repo', repo]);
  await expectRecovery(box);
  const made = slugs.filter((slug) => box.exists(slug));
  for (const slug of made)
    expect(readdirSync(box.path(slug)).sort()).toEqual(['.gitignore', 'CHANGELOG.md', 'hive', 'project.yaml']);
  expect(made.length).toBeGreaterThan(0);
  expect(made.length).toBeLessThan(KILLS);
});

it('leaves a notebook or a project with its checkout, when killed during a promotion', async () => {
  const box = await withProjects();
  const repo = await box.repo('hive');
  const slugs = await killAlong(box, 2, (slug) => ['promote', slug, repo]);
  await expectRecovery(box);
  for (const slug of slugs) {
    expect(box.exists(`${slug}/hive/README.md`)).toBe(box.read(`${slug}/project.yaml`).includes('repo:'));
    expect(box.read(`${slug}/CLAUDE.md`)).toContain(`# ${slug}`);
  }
});

it.each(['delete', 'undelete'])(
  'has each project whole, in its place or the trash, when %s is killed',
  async (name) => {
    const box = await withProjects();
    const all = Array.from({ length: KILLS + 1 }, (_, n) => `p${n}`);
    for (const slug of all) box.write(`${slug}/draft.md`, slug);
    const whole = readdirSync(box.path('p0'));
    const remove = (slug: string) => ['delete', slug, '--yes'];
    if (name === 'undelete') for (const slug of all) await box.croft(...remove(slug));
    const slugs = await killAlong(box, 3, name === 'delete' ? remove : (slug) => ['undelete', slug]);
    await expectRecovery(box);
    const gone = slugs.filter((slug) => !box.exists(slug));
    // Some kills must come before the folder moves and some after, or one of the two outcomes goes untested.
    expect(gone.length).toBeGreaterThan(0);
    expect(gone.length).toBeLessThan(KILLS);
    for (const slug of gone) await box.croft('undelete', slug);
    for (const slug of slugs)
      expect([readdirSync(box.path(slug)), box.read(`${slug}/draft.md`)]).toEqual([whole, slug]);
  },
);
