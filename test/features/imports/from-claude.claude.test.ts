import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { transcriptFolder } from '../../../reconciler/adapters/claude/home.ts';
import { findUnswept } from '../../../reconciler/features/notes/unswept.ts';
import { cliScript } from '../../../reconciler/package.ts';
import { type Sandbox, sandbox, until } from '../../support/sandbox.ts';
import { appendRecords, reply, turn, user } from '../../support/transcript.ts';

let age = 0;

/** A chat that the person had in a directory under their home. Each is older than the one before. */
function chatIn(box: Sandbox, path: string, id: string = randomUUID()) {
  const cwd = join(box.home, path);
  mkdirSync(cwd, { recursive: true });
  const file = join(transcriptFolder({ home: join(box.home, '.claude') }, cwd), `${id}.jsonl`);
  appendRecords(file, { type: 'mode' }, user(`about ${path}`, { cwd }), reply('Yes.', { cwd }));
  const time = new Date(2024, 5, 15, 12, 0, -++age);
  utimesSync(file, time, time);
  return { id, file, cwd };
}

const results = async (box: Sandbox, ...args: string[]) => (await box.json('import', 'claude', ...args)).imports;

describe('croft import claude', () => {
  it('makes path projects with copies of their chats, and leaves the originals', async () => {
    const box = await sandbox();
    const blog = chatIn(box, 'code/My Blog');
    box.write(blog.file.replace('.jsonl', '/subagents/agent-1.jsonl'), '{}\n');
    // Claude Code keeps the chats of these two in one folder.
    const nested = chatIn(box, 'a/api');
    const flat = chatIn(box, 'a-api');
    chatIn(box, 'b/api');
    chatIn(box, 'default');
    rmSync(chatIn(box, 'gone').cwd, { recursive: true });
    const before = readFileSync(blog.file);

    const planned = await results(box, '--dry-run');
    expect(readdirSync(box.root).filter((name) => !name.startsWith('.'))).toEqual(['croft.yaml']);
    expect(await results(box, '--all')).toEqual(planned);
    expect(planned).toMatchObject([
      { source: '~/code/My Blog', project: 'my-blog', result: 'new', chats: [blog.id] },
      { project: 'api', chats: [nested.id] },
      { project: 'a-api', chats: [flat.id] },
      { project: 'b-api' },
      { project: 'home-default' },
      { source: '~/gone', result: 'skipped', notes: ['it no longer exists'] },
    ]);
    const project = box.open().tree.require('my-blog');
    expect(project).toMatchObject({ name: 'My Blog', path: '~/code/My Blog', started: '2024-06-15', problems: [] });
    expect(readFileSync(box.path(`my-blog/.chats/${blog.id}.jsonl`))).toEqual(before);
    expect(box.exists(`my-blog/.chats/${blog.id}/subagents/agent-1.jsonl`)).toBe(true);
    expect(readFileSync(blog.file)).toEqual(before);
    expect(readdirSync(blog.cwd)).toEqual([]);
    expect(await findUnswept(box.open(), project)).toEqual([]);
    expect(await findUnswept(box.open(), project, { withBacklog: true })).toHaveLength(1);
    expect(await box.git('status', '--porcelain')).toBe('');
  });

  it('brings only what is new when repeated, and never joins two ends of a chat', async () => {
    const box = await sandbox();
    const grown = chatIn(box, 'blog');
    const parted = chatIn(box, 'blog');
    chatIn(box, 'other');
    await box.croft('import', 'claude', '~/blog');
    expect(box.exists('other')).toBe(false);
    await box.git('mv', 'blog', 'journal');
    expect(await results(box, grown.cwd)).toMatchObject([{ project: 'journal', result: 'unchanged' }]);

    for (const { file } of [grown, parted]) appendRecords(file, ...turn('more, there'), ...turn('and more'));
    appendRecords(box.path(`journal/.chats/${parted.id}.jsonl`), ...turn('more, here'));
    const ours = box.read(`journal/.chats/${parted.id}.jsonl`);
    expect(await results(box, grown.cwd)).toMatchObject([
      { result: 'updated', chats: [grown.id], notes: [expect.stringContaining(parted.id)] },
    ]);
    expect(box.read(`journal/.chats/${grown.id}.jsonl`)).toBe(readFileSync(grown.file, 'utf8'));
    expect(box.read(`journal/.chats/${parted.id}.jsonl`)).toBe(ours);
  });

  it('makes one project of a repository, its subfolders and the worktrees that Claude Code made', async () => {
    const box = await sandbox({ claude: true });
    const app = join(box.home, 'app');
    mkdirSync(join(app, 'docs'), { recursive: true });
    const run = (cwd: string, program: string, ...args: string[]) =>
      execa(program, args, { cwd, env: box.env, extendEnv: false, input: 'Hello' });
    await run(app, 'git', 'init');
    await run(app, 'git', '-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'a');
    await box.claude.trust(app);
    await run(app, box.env.CROFT_CLAUDE!, '-p');
    await run(join(app, 'docs'), box.env.CROFT_CLAUDE!, '-p');
    await run(app, box.env.CROFT_CLAUDE!, '-p', '-w', 'feat1');
    rmSync(chatIn(box, 'app/.claude/worktrees/merged').cwd, { recursive: true });

    const imports = await results(box, '--all');
    expect(imports).toMatchObject([{ source: '~/app', project: 'app', result: 'new' }]);
    expect(imports[0].chats).toHaveLength(4);
    expect(await results(box, '~/app')).toMatchObject([{ project: 'app', result: 'unchanged' }]);
  });

  it('keeps apart a named subfolder, a nested repository, and the folders of a home under git', async () => {
    const box = await sandbox();
    for (const path of ['mono/web', 'mono/web/src', 'mono/api', 'mono/vendor/lib', 'notes']) chatIn(box, path);
    for (const path of ['', 'mono', 'mono/vendor/lib']) await box.git('init', join(box.home, path));
    expect((await results(box, '~/mono/web'))[0].chats).toHaveLength(2);
    expect(await results(box, '--all')).toMatchObject([
      { source: '~/mono/web', result: 'unchanged' },
      { source: '~/mono', result: 'new' },
      { source: '~/mono/vendor/lib' },
      { source: '~/notes' },
    ]);
  });

  it('asks which directories on a terminal, and refuses to guess elsewhere', async () => {
    const box = await sandbox();
    chatIn(box, 'first');
    chatIn(box, 'second');
    expect(await box.run(['import', 'claude'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--all'),
    });
    expect(await box.run(['import', 'claude', 'tmp'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('has no chats in'),
    });

    const tmux = (...args: string[]) =>
      execa('tmux', ['-u', '-L', 'person', '-f', '/dev/null', ...args], { env: box.env, extendEnv: false });
    await tmux('new-session', '-d', process.execPath, cliScript, 'import', 'claude', '--root', box.root);
    await until(async () => (await tmux('capture-pane', '-p')).stdout.includes('~/second'));
    await tmux('send-keys', 'Down', 'Space', 'Enter');
    await until(() => readdirSync(box.path('second/.chats')).some((name) => name.endsWith('.jsonl')));
    expect(box.exists('first')).toBe(false);
  });

  it("lets an agent go on with a real chat, even after Claude Code's clean-up took the original", async () => {
    const box = await sandbox({ claude: true });
    const cwd = join(box.home, 'blog');
    mkdirSync(cwd);
    const id = randomUUID();
    const args = ['-p', '--permission-mode', 'default', '--session-id', id];
    await execa(box.env.CROFT_CLAUDE!, args, { cwd, env: box.env, extendEnv: false, input: 'The word is quince.' });

    expect(await box.croft('import', 'claude', '--all')).toContain(`croft wake blog --chat ${id}`);
    rmSync(join(box.claude.configDir, 'projects'), { recursive: true });
    await box.croft('trust', 'blog');
    await box.up();
    await box.croft('wake', 'blog', '--chat', id);
    expect(await box.croft('send', 'blog', 'Which word?', '--wait')).toContain('Which word?');
    const asked = box.claude.requests.map((request) => JSON.stringify(request));
    expect(asked.some((text) => text.includes('Which word?') && text.includes('The word is quince.'))).toBe(true);
    await until(() => box.read(`blog/.chats/${id}.jsonl`).includes('Which word?'));
  });
});
