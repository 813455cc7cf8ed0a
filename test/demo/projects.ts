/** The demo's workspace: what is in it at the start, and what its agents are asked. */

const core = (slug: string, name: string, more: string) =>
  `name: ${name}\nslug: ${slug}\nvisibility: private\nstarted: 2026-09-14\nupdated: 2026-12-18\n${more}\n`;

export const REPO_FILES = {
  'README.md': '# tide-tables\n\nHigh and low water for any harbour, as JSON.\n',
  'package.json': '{ "type": "module" }\n',
  'src/predict.js':
    'export const height = (waves, t) =>\n  waves.reduce((sum, w) => sum + w.size * Math.cos(w.speed * t - w.phase), 0);\n',
  'test/predict.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import * as tides from '../src/predict.js';

const M2 = [{ size: 2, speed: 0.5059, phase: 0 }];

test('is highest at the start', () => {
  assert.equal(tides.height(M2, 0), 2);
});
`,
};

export const files = (repo: string): Record<string, string> => ({
  'project.yaml':
    'name: Demo (scripted model)\nsummary: A throw-away workspace. Claude Code is real; every reply comes from a script.\n',
  'bees/project.yaml': core(
    'bees',
    'Bee Keeping',
    'status: active\ngroup: house\ndomain: [garden]\nsummary: Two hives at the end of the garden.\npinned: [inspections.md]\nagents:\n  sky: { run: always }\n  echo: { instructions: Keep the inspection log tidy. }',
  ),
  'bees/OVERVIEW.md':
    '# Bee Keeping\n\nBoth colonies went into winter strong. The east hive is light on stores.\n\n## Next\n\n- Heft both hives in January\n- Order frames before March\n',
  'bees/CHANGELOG.md':
    '# Changelog\n\n## 2026-12-18\n\n- Fitted mouse guards.\n\n## 2026-10-02\n\n- Took the last supers off: 19 kg of honey.\n',
  'bees/inspections.md':
    '# Inspections\n\n| Date | Hive | Queen seen | Stores |\n| --- | --- | --- | --- |\n| 2 Oct | East | yes | 14 kg |\n| 2 Oct | West | no | 21 kg |\n',
  'tide-tables/project.yaml': core(
    'tide-tables',
    'Tide Tables',
    `status: active\ngroup: side-projects\ndomain: [code, sailing]\nsummary: A small API that predicts tides.\nrepo: ${repo}\ntasks: { check: node --test, maxAttempts: 2 }`,
  ),
  'tide-tables/OVERVIEW.md':
    '# Tide Tables\n\nPredictions are within 6 cm of the published tables, except in estuaries.\n',
  'home-dns/project.yaml': core(
    'home-dns',
    'Home DNS',
    'status: blocked\ngroup: homelab\ndomain: [networking]\nsummary: Split-horizon DNS for the rack.\ntriggers:\n  weekly-check:\n    enabled: true\n    trigger: { type: schedule, cron: 0 9 * * 1 }\n    run: { prompt: Look for stale records in zone.txt., tools: [Read] }',
  ),
  'home-dns/zone.txt': 'nas      A  192.0.2.10\nprinter  A  192.0.2.11\n',
  'reading-list/project.yaml': core(
    'reading-list',
    'Reading List',
    'status: idea\ndomain: [books]\nsummary: What to read next, and why.',
  ),
});

export interface Exchange {
  agent: string;
  ask: string;
  /** A command that needs permission, which leaves the agent waiting for the person. */
  command?: string;
  reply: string;
}

export const EXCHANGES: Exchange[] = [
  {
    agent: 'bees/sky',
    ask: 'Does the east hive need feeding?',
    reply: 'Yes. It had **14 kg** of stores in October, and a colony wants about 18. Put fondant over the cluster.',
  },
  {
    agent: 'tide-tables/sky',
    ask: 'Why are estuaries off?',
    reply: 'Shallow water distorts the wave. `predict.js` has no overtides, so add M4 and M6 first.',
  },
  {
    agent: 'home-dns/sky',
    ask: 'Is the zone file valid?',
    command: 'named-checkzone home zone.txt',
    reply: 'That is all I can check from here.',
  },
];
