import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { pathFolders } from '../../../reconciler/adapters/shell/environment.ts';
import { listNames } from '../../../reconciler/adapters/state/disk.ts';
import { findBrowser } from '../../support/chromium.ts';
import { fleetBox } from '../../support/fleet.ts';
import { callTool, say } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { stepByStep } from '../../support/task-model.ts';
import { fakeTaskBox, type TaskBox, taskBox } from '../../support/tasks.ts';
import { processesWith, serve } from './attempts.ts';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

const TOKEN = 'made-up-8c7b6a5f4e';

/** A registry with one package, for whoever has the token. */
async function privateRegistry(box: TaskBox) {
  box.write(`${box.dir}/package/package.json`, '{ "name": "pad", "version": "1.0.0" }');
  box.write(`${box.dir}/package/index.js`, 'module.exports = (text) => ` ${text}`;');
  execFileSync('tar', ['czf', 'pad.tgz', 'package'], { cwd: box.dir });
  const tarball = readFileSync(join(box.dir, 'pad.tgz'));
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const port = await serve(({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    const version = { name: 'pad', version: '1.0.0', dist: { integrity, tarball: `http://${headers.host}/pad.tgz` } };
    const about = { name: 'pad', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } };
    return response.end(url === '/pad.tgz' ? tarball : JSON.stringify(about));
  });
  const host = `127.0.0.1:${port}`;
  box.write(
    `${box.home}/.npmrc`,
    `registry=http://${host}/\n//${host}/:_authToken=\${NPM_TOKEN}\naudit=false\nupdate-notifier=false\n`,
  );
}

const SUITE = `
const { execSync } = require('node:child_process');
const { mkdtempSync } = require('node:fs');
const { createServer, get } = require('node:http');
const { once } = require('node:events');
const { tmpdir } = require('node:os');
const { promisify } = require('node:util');
const listen = (where) => createServer((_, response) => response.end(require('pad')('hello'))).listen(where);
(async () => {
  const dir = mkdtempSync(tmpdir() + '/suite-');
  execSync('git init -q && git commit -q --allow-empty -m a && tool', { cwd: dir });
  const [onPort, onSocket] = [listen(3000), listen(dir + '/socket')];
  await Promise.all([once(onPort, 'listening'), once(onSocket, 'listening')]);
  await once(get({ socketPath: dir + '/socket' }), 'response');
  const browser = process.env.BROWSER + ' --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=' + dir + '/profile';
  const { stdout } = await promisify(require('node:child_process').exec)(browser + ' --dump-dom http://127.0.0.1:3000');
  process.exit(stdout.includes('hello') ? 0 : 1);
})();
`;

it('takes an ordinary task to review with no request, after only "croft new" and "croft trust"', async () => {
  const manifest = { name: 'lib', scripts: { test: 'node suite.js', lint: 'node --check suite.js' } };
  const files = {
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({ name: 'lib', lockfileVersion: 3, packages: {} }),
    'suite.js': SUITE,
    '.gitignore': 'node_modules\n',
    'CLAUDE.md': 'Indent with bees.',
    '.claude/skills/hum/SKILL.md': '---\ndescription: Hums a tune\n---\nHum.',
  };
  const box = await taskBox({ env: { MY_TOKEN: TOKEN, BROWSER: findBrowser(), CROFT_TIMINGS: 'backgroundMs=500' } });
  await privateRegistry(box);
  box.write(`${box.home}/.gitconfig`, '[user]\nname = Tester\nemail = tester@example.com\n');
  // As nvm lays it out: the program is a link into a folder that is not on PATH.
  const version = join(box.home, '.nvm/versions/node/v20');
  box.script(join('../..', 'home/.nvm/versions/node/v20/lib/tool'), 'true');
  mkdirSync(join(version, 'bin'));
  symlinkSync('../lib/tool', join(version, 'bin/tool'));
  box.env.PATH = `${version}/bin:${box.env.PATH}`;
  box.write('croft.yaml', `sweepMinutes: 0\ndefaults: { env: { NPM_TOKEN: $MY_TOKEN } }`);
  expect(await box.croft('new', 'Lib', '--path', await box.repo('lib', files))).toContain(
    'In lib/project.yaml, worktree.setup is "npm ci" and tasks.check is "npm test".',
  );
  await box.croft('trust', 'lib');

  const worktree = box.path('lib/.work/task-pad');
  const server = `${box.dir}/dev-server`;
  const bash = (command: string, more = {}): [string, object] => ['Bash', { command, ...more }];
  const model = stepByStep([
    bash('git log --oneline && for file in $(git ls-files); do wc -l "$file"; done | sort -n'),
    bash('grep -rn hello . --include=*.js && find . -name "*.json" | head'),
    ['Read', { file_path: `${worktree}/suite.js` }],
    bash('npm install pad'),
    ['Edit', { file_path: `${worktree}/suite.js`, old_string: "'hello'))", new_string: "'hello, world'))" }],
    ['Write', { file_path: `${worktree}/.npmrc`, content: 'fund=false\n' }],
    bash('mkdir -p build/old && cd build && OLD=$PWD/old && rm -rf $OLD/ && cd .. && rmdir build'),
    bash('npm run lint && git diff --stat && git status --short'),
    bash('git commit -am "Pad it"'),
    ['WebFetch', { url: 'https://docs.example/pad', prompt: 'Read it' }],
    bash(`node -e 'setInterval(() => {}, 1000)' ${server}`, { run_in_background: true }),
  ]);
  box.claude.mock.options.respond = model.respond;
  await box.up();
  box.write('lib/tasks/pad.md', '---\nstatus: queued\n---\n# Pad the greeting\n');
  await box.arrives('pad', 'review', 'lib');

  const failed = model.results.flatMap(({ isError, text }) => (isError ? text : []));
  expect(failed).toEqual([
    expect.stringContaining('Read-only file system'),
    expect.stringContaining('may not reach docs.example'),
  ]);
  expect(model.results[7].text).not.toMatch(/bashrc|\.mcp\.json/);
  expect(box.read('lib/tasks/pad.md')).toMatch(/The check passed\. 4 files.*The sandbox refused docs\.example/s);
  expect(processesWith(server)).toEqual([]);
  for (const words of ['Indent with bees', 'Hums a tune', 'Croft commits your work'])
    expect(box.lastRequest()).toContain(words);
});

it('has the agent resolve a conflict', async () => {
  const box = await taskBox({ isConfined: true, files: { a: 'one\n' } });
  box.queue('edit', '@@run echo two > a\n@@mend git diff main | grep -q "<<<" && echo both > a');
  await box.up();
  await box.arrives('edit', 'review');
  await box.commit('a', 'three\n');
  box.mark('edit', 'approved');
  await box.says('edit', /In review:[^]*In review:/);
  await box.arrives('edit', 'review');
  await box.land('edit');
  expect(box.read(`${box.app}/a`)).toBe('both\n');
});

it('reaches a real Redis through sandbox.ports', async () => {
  const box = await fakeTaskBox({ isConfined: true });
  const port = await freePort();
  const redis = spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', ''], {
    cwd: box.dir,
    stdio: 'ignore',
  });
  onTestFinished(() => void redis.kill());
  const ask = (...words: string[]) =>
    execFileSync('redis-cli', ['-p', String(port), ...words], { encoding: 'utf8', stdio: 'pipe' });
  await until(() => ask('ping'));
  box.configure(`sandbox: { ports: [${port}] }\ntasks: { check: redis-cli -p ${port} incr checks }`);
  await box.inReview({ a: '@@run touch a' });
  expect(ask('get', 'checks')).toBe('1\n');
});

it('runs the hooks that setup installs, which may stash and stage, and leaves the repository as it was', async () => {
  const box = await fakeTaskBox({ isConfined: true });
  const stash = 'git -c user.name=a -c user.email=a@example.com stash create';
  box.script('.hooks/pre-commit', `set -e; unset GIT_DIR; git stash store $(${stash}); echo TIDY > a; git add a`);
  await box.commit('.hooks/pre-commit', box.read(`${box.app}/.hooks/pre-commit`));
  const config = box.read(`${box.app}/.git/config`);
  await box.inRepo('config', '--global', 'user.name', 'Tester');
  await box.inRepo('config', '--global', 'user.email', 'tester@example.com');
  box.configure('worktree: { setup: git config core.hooksPath .hooks || true }\ntasks: { check: grep -qx TIDY a }');
  await box.inReview({ a: '@@run echo untidy > a' });
  await box.land('a');
  expect(box.read(`${box.app}/a`)).toBe('TIDY\n');
  expect(await box.inRepo('stash', 'list')).toBe('');
  expect(box.read(`${box.app}/.git/config`)).toBe(config);
});

it('runs nothing of a task without bubblewrap, says how to mend that, and goes on once it is there', async () => {
  const box = await fakeTaskBox({ isConfined: true, yaml: 'worktree: { setup: touch ran }' });
  const bin = join(box.dir, 'bin');
  mkdirSync(bin);
  const programs = new Map(
    pathFolders(box.env)
      .toReversed()
      .flatMap((dir) => listNames(dir).map((name) => [name, join(dir, name)])),
  );
  for (const [name, path] of programs) if (name !== 'bwrap') symlinkSync(path, join(bin, name));
  box.env.PATH = bin;
  box.queue('a', '@@run touch a');
  const cure = /the sandbox cannot start: bubblewrap is not installed\. Run "sudo [\w -]+ bubblewrap"\./;
  const server = await box.up();
  await until(() => cure.test(server.output()));
  await server.stop();
  expect((await box.run(['doctor'])).all).toMatch(/bubblewrap is not installed[^]*Run "sudo [\w -]+ bubblewrap"/);
  await box.start();
  expect((await box.waits('a', cure)).status).toBe('queued');
  expect([box.exists('app/.work/task-a'), box.starts('a')]).toEqual([false, 0]);

  symlinkSync(programs.get('bwrap')!, join(bin, 'bwrap'));
  await box.arrives('a', 'review');
});

it('goes on in its new place when its project is renamed in the middle of a turn', async () => {
  const box = await taskBox({ isConfined: true });
  box.claude.mock.options.respond = ({ prompt, toolResult }) => {
    if (prompt.includes('cut short')) return callTool('Bash', { command: 'touch whole' });
    if (prompt.includes('# Do move')) return callTool('Bash', { command: 'touch half; tail -f half' });
    // The move ends its command. It is still thinking about that when it is stopped.
    return toolResult && { ...say('Done.'), pause: toolResult.is_error ? new Promise(() => {}) : undefined };
  };
  box.queue('move', 'Take your time.');
  await box.up();
  await until(() => box.exists('app/.work/task-move/half'));
  renameSync(box.path('app'), box.path('shop'));
  const { head } = await box.arrives('move', 'review', 'shop');
  expect(await box.filesAt(head!)).toEqual(['README.md', 'half', 'whole']);
});

it('confines roster agents and triggers with "covers: all", and still gives them the notes', async () => {
  const trigger = {
    enabled: true,
    trigger: { type: 'schedule', cron: '0 9 1 1 *' },
    run: { tools: ['Bash'], prompt: '@@tool Bash {"command":"touch by-trigger ~/by-trigger"}' },
  };
  const box = await fleetBox({
    projects: { bees: `sandbox: { covers: all }\ntriggers: ${JSON.stringify({ count: trigger })}` },
  });
  box.write('bees/CLAUDE.md', 'Count in dozens.');
  await box.up();
  await box.ask('bees', '@@tool Bash {"command":"touch by-agent ~/by-agent"}');
  await box.croft('run', 'bees', 'count');
  expect(box.lastRequest()).toContain('Count in dozens.');
  const made = ['by-agent', 'by-trigger'];
  expect(made.filter((name) => box.exists(`bees/${name}`))).toEqual(made);
  expect(made.filter((name) => box.exists(`${box.home}/${name}`))).toEqual([]);
});
