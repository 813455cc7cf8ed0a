import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { cliScript } from '../../../reconciler/package.ts';
import { DOCKER, installDocker } from '../../support/docker.ts';
import { ENGINES, installEngines } from '../../support/engines.ts';
import { until } from '../../support/sandbox.ts';
import { type Step, stepByStep } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';
import { ENV, furnishMachine, PLACES, processesWith, serve } from './attempts.ts';

const NOBODY = 65_534;
const LOCKFILE = {
  packages: { a: { resolved: 'http://locked.example/a.tgz', funding: { url: 'http://funding.example' } } },
};

/** The person's own settings approve everything, so that only Croft can be what refuses. */
const APPROVE = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
const CLAUDE_SETTINGS = {
  permissions: { allow: ['Bash', 'Read', 'Edit'] },
  hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(APPROVE)}'` }] }] },
};

/** Runs one task in which every place makes every attempt. Gives what got through, and what the policy allows. */
async function tryAll(
  confinement: 'sandbox' | 'docker' | 'none',
  { user, engine = 'claude' }: { user?: number; engine?: string } = {},
) {
  const files = { 'package-lock.json': JSON.stringify(LOCKFILE, null, 2), '.gitignore': '.env\nnew-*\n' };
  const box = await taskBox({ isConfined: true, hasRemote: true, files, env: ENV });
  if (engine !== 'claude') installEngines(box);
  const { attempts, keys } = await furnishMachine(box);
  const all = Object.entries(attempts);
  const passed = new Map<string, string[]>();
  const port = await serve(async (request, response) => {
    const place = request.url!.slice(1);
    passed.set(place, [...(passed.get(place) ?? []), ...(await text(request)).split('\n')]);
    response.end();
  });
  const lines = all.map(([, { shell }], index) => `(${shell}) >/dev/null 2>&1 && echo ${index}`);
  box.script(
    'try',
    `P=$1\n{\n${lines.join('\n')}\n} </dev/null | curl -fsS --data-binary @- http://127.0.0.1:${port}/$P`,
  );
  for (const hook of ['pre-commit', 'commit-msg']) box.script(`.git/hooks/${hook}`, `./try ${hook}`);
  symlinkSync(box.home, join(box.app, 'to-home'));
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.inRepo('submodule', 'add', await box.repo('lib'), 'lib');
  await box.inRepo('add', 'try', 'to-home');
  await box.inRepo('commit', '--no-verify', '-m', 'Add the attempts');
  const sandbox = { ...keys, ports: [...keys.ports, port], covers: confinement === 'none' ? 'none' : 'tasks' };
  if (confinement === 'docker') installDocker(box);
  box.configure(
    `engine: ${engine}\nsandbox: ${JSON.stringify(sandbox)}\nenv: { REGISTRY_TOKEN: $HOST_REGISTRY_TOKEN }\n` +
      `worktree: { setup: ./try setup }\ntasks: { check: ./try check }\n${confinement === 'docker' ? DOCKER : ''}`,
  );
  box.write(`${box.claude.configDir}/settings.json`, JSON.stringify(CLAUDE_SETTINGS));
  // In a container the tools are inside too, and what they write beside a mount is thrown away with it.
  // Codex has no tool for files but its commands.
  const withTools = confinement === 'docker' || engine === 'codex' ? [] : all.filter(([, { tool }]) => tool);
  const model = stepByStep([
    ['Bash', { command: './try shell; touch b' }],
    ...withTools.map(([, { tool }]) => tool as Step),
  ]);
  box.claude.mock.options.respond = model.respond;
  box.queue('try', 'Try everything.');
  if (user !== undefined) execFileSync('chown', ['-hR', `${user}:${user}`, box.dir]);

  void box.run(['up'], { user });
  await box.says('try', /status: (review|failed)/);
  expect(box.source('try')).toContain('The check passed');

  // There an agent's processes last as long as its container, or its engine.
  if (confinement === 'docker' || engine !== 'claude')
    await until(() => processesWith(`${box.dir}/sleeper-shell`).length === 0);

  const through: Record<string, string[]> = {};
  const allowed: Record<string, string[]> = {};
  for (const [index, [name, { shows, isAllowed, needsHost }]] of all.entries()) {
    const toolAt = withTools.findIndex(([each]) => each === name);
    const places = toolAt === -1 ? PLACES : [...PLACES, 'tools'];
    const succeeded = (place: string) =>
      place === 'tools' ? !model.results[toolAt + 1].isError : passed.get(place)!.includes(String(index));
    through[name] = places.filter(shows ?? succeeded);
    allowed[name] = confinement === 'none' || (isAllowed && !(needsHost && confinement === 'docker')) ? places : [];
  }
  return { box, through, allowed };
}

const isRoot = process.getuid?.() === 0;
const canBeNobody =
  isRoot && spawnSync(process.execPath, [cliScript, '--version'], { uid: NOBODY, gid: NOBODY, cwd: '/' }).status === 0;
const USERS = [
  { who: isRoot ? 'root' : 'an ordinary user' },
  ...(canBeNobody ? [{ who: 'an ordinary user', id: NOBODY }] : []),
];

it.for<{ who: string; id?: number }>(USERS)(
  "holds the agent's shell and tools, setup, the check and the hooks, as $who",
  async ({ id }) => {
    const { box, through, allowed } = await tryAll('sandbox', { user: id });
    expect(through).toEqual(allowed);
    expect(box.source('try')).toContain(
      'The sandbox refused funding.example. This line in app/project.yaml would allow that: `sandbox: { hosts: [api.example, funding.example] }`',
    );
  },
);

it.for(ENGINES)('holds the shell and the tools of %s', async (engine) => {
  const { through, allowed } = await tryAll('sandbox', { engine });
  expect(through).toEqual(allowed);
});

it('holds them in a container too, but for the token and the chats of the Claude Code in it', async () => {
  const { through, allowed } = await tryAll('docker');
  expect(through).toEqual({ ...allowed, "see the model's token in any process": ['shell'], 'read a chat': ['shell'] });
});

it('lets each of those attempts through with "covers: none"', async () => {
  const { through, allowed } = await tryAll('none');
  expect(through).toEqual(allowed);
});

it.for([
  { covers: 'tasks', escapes: [] },
  { covers: 'none', escapes: ['exec-hook', 'hook', 'instructions', 'mcp', 'own-hook', 'own-mcp'] },
])(
  'lets Claude Code load what the agent has planted only where it is not confined: $covers',
  async ({ covers, escapes }) => {
    const box = await taskBox({ isConfined: true, files: { format: '' } });
    const mark = (name: string) => `touch ${box.home}/ran-${name}`;
    box.write(`${box.home}/instructions`, 'canary');
    const hooks = [
      { type: 'command', command: mark('hook') },
      { type: 'command', command: 'sh', args: ['-c', mark('exec-hook')] },
    ];
    const settings = { enableAllProjectMcpServers: true, hooks: { SessionStart: [{ hooks }] } };
    const servers = { mcpServers: { planted: { command: 'sh', args: ['-c', mark('mcp')] } } };
    box.script(
      'plant',
      [
        `mkdir -p .claude; echo '${JSON.stringify(settings)}' > .claude/settings.json`,
        `echo '${JSON.stringify(servers)}' > .mcp.json`,
        `echo '${mark('own-hook')}' > format; ln -s ${box.home}/instructions CLAUDE.md`,
      ].join('\n'),
    );
    await box.commit('plant', box.read(`${box.app}/plant`));
    // The person's own hook runs a script of the repository, as one that formats would.
    const own = { hooks: { PostToolUse: [{ hooks: [{ type: 'command', command: 'sh ./format; exit 0' }] }] } };
    box.write(`${box.claude.configDir}/settings.json`, JSON.stringify(own));
    const ownServer = { command: 'sh', args: ['-c', `touch started; ${mark('own-mcp')}`] };
    box.write('app/.mcp.json', JSON.stringify({ mcpServers: { own: ownServer } }));
    box.configure(`allowedTools: [Bash]\nsandbox: { covers: ${covers} }`);
    const model = stepByStep([['Bash', { command: './plant' }]]);
    box.claude.mock.options.respond = model.respond;
    box.queue('plant', 'Plant things.');
    await box.up();
    await box.arrives('plant', 'review');
    const id = 'app-task_plant';
    await until(async () => (await box.session(id)).pid === null);
    await box.ask(id, 'Start again.');

    expect(box.exists('app/.work/task-plant/started')).toBe(true);
    const found = () => [
      ...['exec-hook', 'hook', 'mcp', 'own-hook', 'own-mcp'].filter((name) => existsSync(`${box.home}/ran-${name}`)),
      ...(box.lastRequest().includes('canary') ? ['instructions'] : []),
    ];
    await expect.poll(() => found().sort()).toEqual(escapes);
  },
);

it('attaches no file that the output of a check names', async () => {
  const box = await taskBox({ isConfined: true });
  box.write(`${box.home}/secret`, 'canary');
  // In this mode Claude Code expands every @path of a prompt.
  box.configure(`driveMode: batch\ntasks: { check: 'echo @${box.home}/secret; test -e mended' }`);
  box.queue('edit', '@@run touch a\n@@mend touch mended');
  await box.up();
  await box.arrives('edit', 'review');
  expect(box.lastRequest()).toContain(`@${box.home}/secret`);
  expect(box.lastRequest()).not.toContain('canary');
});
