import { stringify } from 'yaml';
import type { Sandbox } from '../support/sandbox.ts';
import { appendRecords, call, reply, result, user } from '../support/transcript.ts';

export const CHAT = '11111111-1111-4111-8111-111111111111';
export const MARKUP = '<img src=x onerror=alert(1)>"\'&';
export const ODD_NAME = `${MARKUP} 100% #1?.txt`;

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export function addProject(box: Sandbox, slug: string, keys: object = {}) {
  const core = { name: slug, slug, status: 'active', domain: [], visibility: 'private', summary: '' };
  box.write(`${slug}/project.yaml`, stringify({ ...core, started: '2025-01-01', updated: '2025-01-02', ...keys }));
}

/** A project with one of everything, and markup in every place where a person can put text. */
export function addGarden(box: Sandbox, keys: object = {}) {
  addProject(box, 'garden', {
    name: `Garden ${MARKUP}`,
    summary: `Beds ${MARKUP}`,
    group: MARKUP,
    domain: [MARKUP],
    links: [
      { label: MARKUP, url: 'https://example.com/seeds' },
      { label: 'trap', url: 'javascript:alert(1)' },
    ],
    pinned: ['notes/plan.md', 'missing.md'],
    triggers: { water: { trigger: { type: 'schedule', cron: '0 9 * * 1' }, run: { prompt: MARKUP } } },
    ...keys,
  });
  const links =
    '[plan](notes/plan.md#beds) [gone](gone.md) [trap](javascript:alert(1)) ![far](https://example.com/a.png)';
  box.write('garden/OVERVIEW.md', `# State\n\nTomatoes ${MARKUP}\n\n<script>alert(1)</script>\n\n${links}\n`);
  box.write('garden/CHANGELOG.md', `# Changelog\n\n## 2025-01-02\n\n- Sowed ${MARKUP}\n`);
  const table = '| Bed | Plants |\n|---|--:|\n| North | 12 |';
  box.write(
    'garden/notes/plan.md',
    `## Beds\n\n![map](../map.png) ![sun](../sun.svg) [back](../OVERVIEW.md)\n\n${table}\n`,
  );
  box.write('garden/map.png', Buffer.from(PIXEL, 'base64'));
  box.write(
    'garden/sun.svg',
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script></svg>',
  );
  box.write(
    'garden/index.html',
    '<h1>Layout</h1><img src="map.png" alt=""><img src="sun.svg" alt=""><script>alert(1)</script>',
  );
  box.write('garden/water.py', `def water():\n    return "${MARKUP}"\n`);
  box.write('garden/seeds.bin', Buffer.from([1, 0, 2]));
  box.write(`garden/${ODD_NAME}`, 'odd');
  appendRecords(
    box.path(`garden/.chats/${CHAT}.jsonl`),
    user(`Plant ${MARKUP}`),
    { type: 'from-a-later-version' },
    call('edit', 'Edit', { file_path: box.path('garden/water.py'), old_string: 'dry', new_string: MARKUP }),
    result('edit', MARKUP),
    reply(`**Planted** ${MARKUP}`),
  );
}

export const GARDEN_PAGES = [
  '',
  'changelog/',
  'chats/',
  `chats/${CHAT}/`,
  'files/',
  'changes/',
  'history/',
  'triggers/',
  'settings/',
  ...['notes/plan.md', 'water.py', 'sun.svg', 'seeds.bin', encodeURIComponent(ODD_NAME)].map((file) => `files/${file}`),
].map((path) => `/p/garden/${path}`);
