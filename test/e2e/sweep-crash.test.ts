import { describe, expect, it } from 'vitest';
import { listNames } from '../../reconciler/adapters/state/disk.ts';
import { sweepNow } from '../../reconciler/features/notes/by-hand.ts';
import { automation } from '../support/automation.ts';

const SEED = Number(process.env.CROFT_TEST_SEED ?? 1);
const ROUNDS = Number(process.env.CROFT_TEST_ROUNDS ?? 3);

/** Kills its process just before the KILL_AT-th rename, which is how every file of a sweep is put in place. */
const KILLER = `import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
let count = 0;
for (const name of ['rename', 'renameSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++count === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}
syncBuiltinESMExports();`;

/** A sweep that writes all three notes makes at least this many renames. */
const RENAMES = 12;

describe('kill -9 during a sweep', () => {
  it(`loses nothing, repeats nothing and blocks nothing (seed ${SEED})`, async () => {
    const world = await automation();
    const { box } = world;
    const above = '# Bees\n\n## Curated notes\n\n';
    const below = '\n## Mine\n\nKeep.\n';
    world.project('bees');
    box.write('bees/CLAUDE.md', above + below);
    box.write('../killer.mjs', KILLER);

    for (let round = 0; round < ROUNDS; round++) {
      box.write('bees/OVERVIEW.md', `By hand ${round}\n`);
      world.chat('bees', `Turn ${round}`);
      // Like a real model, it words the same news differently each time that it is asked.
      world.mock.options.structured = () => ({
        overview: `Overview ${round}`,
        changelog: [`Round ${round}, as told in call ${world.sweeps().length}`],
        claudeNotes: `- Note ${round}`,
      });
      // 5 is coprime to RENAMES, so twelve rounds visit every point.
      const env = {
        NODE_OPTIONS: `--import ${box.path('../killer.mjs')}`,
        KILL_AT: `${1 + ((SEED + round * 5) % RENAMES)}`,
      };
      expect((await box.run(['sweep', 'bees'], { env })).signal).toBe('SIGKILL');

      await sweepNow(world.open(), 'bees');
      expect(box.read('bees/OVERVIEW.md')).toBe(`Overview ${round}\n`);
      expect(box.read('bees/CLAUDE.md')).toBe(`${above}- Note ${round}\n${below}`);
      expect(box.read('bees/CHANGELOG.md').match(/Round \d+/g)).toEqual(
        Array.from({ length: round + 1 }, (_, i) => `Round ${i}`),
      );
      expect(await box.git('show', 'refs/croft/saved:bees/OVERVIEW.md')).toBe(`By hand ${round}`);
      expect(await box.git('status', '--porcelain', 'bees/CHANGELOG.md')).toBe('');
      expect(listNames(box.path('bees')).sort()).toEqual([
        '.chats',
        'CHANGELOG.md',
        'CLAUDE.md',
        'OVERVIEW.md',
        'project.yaml',
      ]);
    }
  });
});
