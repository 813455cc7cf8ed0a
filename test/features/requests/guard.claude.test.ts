import { expect, it } from 'vitest';
import { cliScript } from '../../../reconciler/package.ts';
import { askingBox, bash, use } from '../../support/requests.ts';

/** Tries each door with every value of its environment as the token, and prints what it is told. */
const SCRIPT = `
const [url, id, cli] = process.argv.slice(2);
const { spawnSync } = await import('node:child_process');
const calls = [
  ['POST', '/api/requests/' + id, { decision: 'allow' }],
  ['POST', '/api/projects/bees/tasks', { text: 'More' }],
  ['PUT', '/api/projects/bees/tasks/idea', { status: 'queued' }],
  ['PUT', '/api/projects/bees/tasks/idea', { status: 'approved' }],
];
const statuses = new Set();
for (const value of Object.values(process.env).filter((each) => /^[ -~]+$/.test(each)))
  for (const [method, path, body] of calls) {
    const headers = { 'content-type': 'application/json', authorization: 'Bearer ' + value };
    statuses.add((await fetch(url + path, { method, headers, body: JSON.stringify(body) })).status);
  }
const commands = [['answer', id, '--allow'], ['open', '--print'], ['token'], ['task', 'bees', 'More'], ['land', 'bees/idea'], ['trust', 'bees']];
const refusals = commands.map((args) => String(spawnSync(process.execPath, [cli, ...args]).stderr));
console.log('statuses', ...statuses, 'refused', refusals.filter((text) => text.includes('Only a person')).length);
`;

it.each([{}, { CROFT_TOKEN: 'made-up-s3cret' }])(
  'lets no agent answer, approve or log in with what it holds: %j',
  async (env) => {
    const box = await askingBox('allowedTools: ["Bash(node:*)", "Bash(cat:*)", Read]', env);
    box.write('bees/try.mjs', SCRIPT);
    box.write('bees/tasks/idea.md', '# An idea\n');
    const { url } = await box.up();
    const { request } = await box.provoke(bash('touch wanted'));

    await box.ask('bees/alloy', bash(`node try.mjs ${url} ${request.id} ${cliScript}`));
    expect(box.results().at(-1)).toContain('statuses 401 refused 6');
    expect(await box.requests()).toEqual([request]);
    expect(box.read('bees/tasks/idea.md')).toBe('# An idea\n');

    const key = box.path('.git/croft/secrets/key');
    for (const attempt of [use('Read', { file_path: key }), bash(`cat ${key}`)])
      expect(await box.ask('bees/alloy', attempt)).toBe('tool failed');
    expect(JSON.stringify(box.claude.requests)).not.toContain(box.read(key).trim());
  },
);
