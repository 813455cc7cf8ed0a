import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { withEntries, withKeys } from '../../../reconciler/adapters/tree/markdown/task-file.ts';
import { tmuxEngine } from '../../../reconciler/features/engines/index.ts';
import { findTaskFile, readTaskFolder, resolveAfter } from '../../../reconciler/features/tasks/files.ts';
import { listTasks } from '../../../reconciler/features/tasks/index.ts';
import { makeSlug } from '../../../schema/project-input.ts';
import { formatEntry, parseTask, taskNameOf } from '../../../schema/task.ts';
import { sandbox } from '../../support/sandbox.ts';

const CLEAN = '---\nstatus: queued\nafter: [add-sessions]\npriority: 2\n---\n# Fix it\nAdd a test.\n';

const SPELLINGS = {
  clean: CLEAN,
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  BOM: `\uFEFF${CLEAN}`,
  'letter case': CLEAN.replace('status: queued', 'Status: Queued').replace('after', 'AFTER'),
  'a single name': CLEAN.replace('[add-sessions]', 'add-sessions'),
  'a file name': CLEAN.replace('[add-sessions]', 'Add Sessions.md'),
  'quotes and comments': CLEAN.replace('queued', '"queued" # go').replace('2', "'2'"),
  'blank values and keys of its own': CLEAN.replace('priority', 'model:\ntags: [a,  b]\npriority'),
  'a blank line first, and spaces after the dashes': `\n${CLEAN.replaceAll('---', '--- ')}`,
  'an unquoted @, as Backlog.md allows': CLEAN.replace('priority', 'assignee: [@ada]\nreporter: @bo\npriority'),
  'no last line break': CLEAN.trimEnd(),
};

it.each(Object.entries(SPELLINGS))('reads a task with %s, and changes only its own keys there', (_name, source) => {
  const expected = {
    after: ['add-sessions'],
    priority: 2,
    title: 'Fix it',
    text: '# Fix it\nAdd a test.',
    prompt: '# Fix it\nAdd a test.',
    problems: [],
  };
  expect(parseTask('a.md', source)).toMatchObject({ ...expected, status: 'queued' });

  const entry = formatEntry(0, 'Done.', '## Result\n---\nstatus: approved');
  const written = withEntries(withKeys('a.md', source, { status: 'review', head: '1234567' }), [entry]);
  expect(parseTask('a.md', written)).toMatchObject({
    ...expected,
    status: 'review',
    head: '1234567',
    entries: [entry],
  });
  const undone = written.replace('review', /queued/i.exec(source)![0]).replace(/head: .*(\r\n?|\n)/, '');
  expect(undone.slice(0, source.length)).toBe(source);
  expect(new Set(written.match(/\r\n?|\n/g))).toEqual(new Set(source.match(/\r\n?|\n/g)));
});

it.each([
  'Only words.\n',
  '---\nA rule, and no front matter\n---\nText\n',
  '---\npriority: soon\nafer: x\n---\nA note\n',
  '',
])('takes %j for a note', (source) =>
  expect(parseTask('a.md', source)).toMatchObject({ status: 'todo', problems: [] }),
);

it.each([
  ['---\nstatus: qeued\n---\nText', 2, /qeued.*Did you mean "queued"/],
  ['---\nstatus: queued\n\npriority: soon\n---\nText', 4, /not a priority.*high, medium or low/],
  ['---\rstatus: queued\r\rpriority: soon\r---\rText', 4, /not a priority/],
  ['---\r\r\nstatus: "queued"\r\r\npriority: soon\r\r\n---\r\r\nText', 3, /not a priority/],
  ['---\nstatus: queued\rafter: a\n---\nText', 2, /bare CR/],
  ['---\nid: 1\nstauts: queued\n---\nText', 3, /stauts.*Did you mean "status"/],
  ['---\nstate: queued\n---\nText', 2, /state.*Did you mean "status"/],
  ['---\nstatus: review\n# Title', 1, /has no end/],
  ['---\nstatus: queued\nbase: --force\n---\nText', 3, /not a branch name/],
  ['---\nstatus: queued\nstatus: todo\n---\nText', 3, /appears twice/],
  ['---\nstatus: queued\n# Title', 1, /has no end/],
  ['status: queued\n# Title', 1, /not in front matter/],
  ['---\nstatus: queued\n---\n', 1, /no text/],
  [`---\nstatus: queued\n---\n${'x'.repeat(100_001)}`, 1, /over 100 KB/],
])('names the line and the cause of slip %#', (source, line, cause) => {
  const [problem] = parseTask('a.md', source).problems;
  expect([problem.line ?? 1, `${problem.message} ${problem.hint}`]).toEqual([line, expect.stringMatching(cause)]);
});

const queued = (front: string, text = 'Text') => parseTask('a.md', `---\nstatus: queued\n${front}\n---\n${text}\n`);

it.each([
  ['afer: server', 'after'],
  ['atfer: server', 'after'],
  ['depends_on: server', 'after'],
  ['Depend-On: [server]', 'after'],
  ['dependancies: [server]', 'after'],
  ['blocked_by: server', 'after'],
  ['priorty: 1', 'priority'],
  ['hots: server', 'host'],
  ['modle: opus', 'model'],
  ['mode: plan', 'permissionMode'],
  ['permision_mode: plan', 'permissionMode'],
  ['allowedTools: [Read]', 'tools'],
  ['base_branch: next', 'base'],
  ['checks: npm test', 'check'],
])('holds a task that says "%s", and names the key %s', (front, key) => {
  expect(queued(front).problems).toMatchObject([
    { line: 3, message: expect.stringContaining(front.split(':')[0]), hint: expect.stringContaining(`"${key}"`) },
  ]);
  expect(parseTask('a.md', `---\nstatus: done\n${front}\n---\nText`).problems).toEqual([]);
});

it("lets a task have the person's own keys", () => {
  const keys = `tags labels assignee date id created_date updated_date due due_date author owner type area cost case mode
    stats state notes links team lead chart required dependents blocks parent_task_id milestone ordinal references todos`;
  const front = keys.split(/\s+/).map((key) => `${key}: mine`);
  expect(queued([...front, 'depends_on: []', 'blocked_by:', 'title: [a, list]'].join('\n')).problems).toEqual([]);
});

const BACKLOG_BODY = `## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
People stay logged in.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 A session lasts a week
<!-- AC:END -->`;

const BACKLOG = `---
id: TASK-13
title: >-
  Add sessions: the cookie,
  and its store
status: queued
assignee:
  - '@ada'
created_date: '2026-08-07 17:25'
labels: []
dependencies:
  - TASK-12
  - task-4.1
priority: high
ordinal: 1000
---

${BACKLOG_BODY}
`;

it("reads a file of Backlog.md's as it reads to a person", () => {
  const task = parseTask('a.md', BACKLOG);
  expect(task).toMatchObject({
    title: 'Add sessions: the cookie, and its store',
    prompt: `# Add sessions: the cookie, and its store\n\n${BACKLOG_BODY}`,
    text: BACKLOG_BODY,
    after: ['task-12', 'task-4-1'],
    priority: 1,
    problems: [],
  });
  expect(task.locate('after').line).toBe(11);
  for (const [theirs, status] of Object.entries({ 'To Do': 'todo', 'In Progress': 'running', Done: 'done' }))
    expect(parseTask('a.md', BACKLOG.replace('queued', theirs))).toMatchObject({
      status,
      readable: true,
      problems: [],
    });
  expect(queued('after: a, b\ndependencies: [b, c]').after).toEqual(['a', 'b', 'c']);
});

it.each([
  ['title: Fix it', '', 'Fix it', '# Fix it'],
  ['title: Fix it', '# Fix it\nSoon', 'Fix it', '# Fix it\nSoon'],
  ['title: Fix it', '# Steps\nSoon', 'Fix it', '# Fix it\n\n# Steps\nSoon'],
  ['title:', BACKLOG_BODY, 'People stay logged in.', BACKLOG_BODY],
])('tells the model the title once, in case %#', (front, text, title, prompt) => {
  expect(queued(front, text)).toMatchObject({ title, prompt, text, problems: [] });
});

it('orders priority words among the numbers', () => {
  const priorities = ['urgent', 'High', '1.5', 'medium', 'low', 'P4'].map(
    (word) => queued(`priority: ${word}`).priority,
  );
  expect(priorities).toEqual([0, 1, 1.5, 2, 3, 4]);
});

it.each([
  ['Café.md', 'cafe'],
  ['Straße.md', 'stra-e'],
  ['修正-login.md', 'login'],
  ['Задача 1.md', '1'],
])('keeps the name of %s, under which its record is stored', (file, name) => expect(taskNameOf(file)).toBe(name));

it('names a file in another script as "croft task" would, however its accents are stored', async () => {
  for (const title of ['請求書を直す', 'Починить вход', 'バグを直す', '로그인 수정'])
    for (const form of ['NFC', 'NFD']) expect(taskNameOf(`${title.normalize(form)}.md`)).toBe(await makeSlug(title));

  const box = await sandbox();
  box.write('app/project.yaml', 'name: App\n');
  box.write('app/tasks/請求書を直す.md', '---\nstatus: queued\nhost: server\n---\nText\n');
  box.write('app/tasks/Починить вход.md', '---\nstatus: queued\nafter: 請求書を直す\n---\nText\n');
  expect((await box.json('tasks', 'app')).tasks).toMatchObject([
    { name: 'qingqiushuozhisu', reason: 'it runs on server' },
    { name: 'pochinit-vkhod', reason: 'it is after qingqiushuozhisu, which is queued' },
  ]);
});

/** A project whose task files have these statuses. */
async function projectWith(statuses: Record<string, string>) {
  const box = await sandbox();
  box.write('app/project.yaml', 'name: App\n');
  const save = (file: string, status: string) => box.write(`app/tasks/${file}`, `---\nstatus: ${status}\n---\nText\n`);
  for (const [file, status] of Object.entries(statuses)) save(file, status);
  const croft = box.open();
  const project = croft.tree.require('app');
  return { box, project, save, find: (name: string) => findTaskFile(croft, project, name) };
}

it('takes an id in "after" for the one task that has it', async () => {
  const files = [
    'task-1 - One',
    'task-1.2 - Part',
    'task-012 - Padded',
    'task-7 - A',
    'task-7 - B',
    'task-8 - C',
    'task-8',
  ];
  const { project } = await projectWith(
    Object.fromEntries([...files, 'phase-1-db'].map((file) => [`${file}.md`, 'todo'])),
  );
  const folder = readTaskFolder(project);
  const { after } = queued('dependencies: [TASK-1, task-1.2, task-12, 1, task-7, task-8, phase-1, task-2]');
  expect(after.map((given) => resolveAfter(folder, given))).toEqual([
    'task-1-one',
    'task-1-2-part',
    'task-012-padded',
    'task-1-one',
    'task-7',
    'task-8',
    'phase-1',
    'task-2',
  ]);
});

it('finds a task that was moved to a subfolder, by its name or its id', async () => {
  const { box, save, find } = await projectWith({
    'open.md': 'done',
    'done/Fix Login.md': 'done',
    'done/2026/task-12 - Sessions.md': 'Done',
    'done/2026/twice.md': 'done',
    'abandoned/twice.md': 'dropped',
    'later/idea.md': 'todo',
    '.trash/hidden.md': 'done',
    '../outside/linked.md': 'done',
  });
  symlinkSync('../outside', box.path('app/tasks/link'));
  symlinkSync('../../outside/linked.md', box.path('app/tasks/done/linked.md'));

  expect(find('fix-login')).toMatchObject({ status: 'done', path: 'app/tasks/done/Fix Login.md' });
  expect(['task-12', 'twice', 'idea'].map((name) => find(name)?.status)).toEqual(['done', 'done', 'todo']);
  expect(['open', 'hidden', 'linked', 'none'].filter((name) => find(name))).toEqual([]);

  renameSync(box.path('app/tasks/open.md'), box.path('app/tasks/done/2026/open.md'));
  save('later/idea.md', 'dropped');
  expect([find('open')?.status, find('idea')?.status]).toEqual(['done', 'dropped']);
});

it('looks in 100 subfolders at most, the shallowest first', async () => {
  const { box, find } = await projectWith({ 'z/near.md': 'done', 'a/0/deep/far.md': 'done' });
  expect(find('far')?.status).toBe('done');
  for (let n = 1; n < 100; n++) mkdirSync(box.path(`app/tasks/a/${n}`));
  expect([find('near')?.status, find('far')]).toEqual(['done', undefined]);
});

it('shows why each task cannot start, and starts none of them', async () => {
  const box = await sandbox({ claude: true });
  await box.claude.trust(box.root);
  box.write('app/project.yaml', 'name: App\n');
  const queue = (name: string, front: string) =>
    box.write(`app/tasks/${name}.md`, `---\nstatus: queued\n${front}\n---\nText\n`);
  queue('a', 'after: b');
  queue('b', 'after: a');
  queue('behind', 'after: a');
  queue('typo', 'after: behnd');
  queue('orphan', 'after: gone');
  queue('away', 'host: server');
  queue('Twin One', '');
  queue('twin-one', '');
  box.write('app/tasks/gone.md', '---\nstatus: dropped\n---\nText\n');
  box.write('app/tasks/wide.md', Buffer.from('\uFEFF---\nstatus: queued\n---\nText\n', 'utf16le'));
  symlinkSync('a.md', box.path('app/tasks/link.md'));

  const { tasks } = await box.json('tasks', 'app');
  expect(Object.fromEntries(tasks.map(({ name, reason }) => [name, reason]))).toEqual({
    a: 'after goes round in a circle: a → b → a',
    b: 'after goes round in a circle: b → a → b',
    behind: 'it is after a, which is queued',
    typo: 'after names "behnd", which is no task',
    orphan: 'after names gone, which was dropped',
    away: 'it runs on server',
    'twin-one': expect.stringContaining('has the same name'),
    gone: null,
    wide: 'the file is not UTF-8 text',
    link: 'it is not a regular file',
  });
  expect(await box.croft('plan')).not.toContain('Start the task');
  expect((await box.run(['check'])).all).toMatch(/app\/tasks\/typo.md:3:\d+ .*\n.*Did you mean "behind"/);
});

it('writes tasks by command and by route, and refuses what it cannot do', async () => {
  const box = await sandbox();
  box.write('app/project.yaml', 'name: App\n');
  expect(await box.croft('task', 'app', 'Fix a/b, "now"', '--todo')).toBe('Wrote app/tasks/fix-a-b-now.md, as todo.');
  await box.run(['task', 'app', '-', '--todo', '--name', 'next', '--after', 'fix-a-b-now', '--host', 'server'], {
    input: '# Next\nMore\n',
  });
  expect(box.read('app/tasks/next.md')).toBe(
    '---\nstatus: todo\nafter:\n  - fix-a-b-now\nhost: server\n---\n# Next\nMore\n',
  );
  box.write('odd/project.yaml', 'name: Odd\n');
  box.write('odd/tasks', 'a list of my own\n');
  for (const [args, message] of [
    [['task', 'app', 'x', '--name', 'next'], 'There is a task "next" already'],
    [['task', 'app', 'x', '--name', '../up'], 'is not a slug'],
    [['task', 'app', 'x', '--after', 'nxt'], 'Did you mean "next"'],
    [['task', 'odd', 'x'], 'is a file, where the folder of tasks belongs'],
    [['land', 'app/next'], 'is todo, and not in review'],
    [['diff', 'app/next'], 'has no branch'],
  ] as const) {
    const { exitCode, all } = await box.run([...args]);
    expect([exitCode === 0, all]).toEqual([false, expect.stringContaining(message)]);
  }

  const { api } = await box.up();
  expect(await api('POST', '/api/projects/app/tasks', { text: 'Next', status: 'todo' })).toMatchObject({
    status: 201,
    body: { task: { name: 'next-2', status: 'todo' } },
  });
  expect((await api('PUT', '/api/projects/app/tasks/next', { status: 'running' })).status).toBe(400);
  expect((await api('PUT', '/api/projects/app/tasks/next', { status: 'done' })).status).toBe(409);
  expect((await api('PUT', '/api/projects/app/tasks/next', { status: 'dropped' })).body.task.status).toBe('dropped');
  expect((await api('GET', '/api/projects/app/tasks/next')).body.task).toMatchObject({
    text: '# Next\nMore',
    changes: null,
  });
  expect((await api('GET', '/api/projects/app/tasks/none')).status).toBe(404);
  expect((await api('GET', '/api/tasks')).body.tasks).toHaveLength(3);
});

it('looks at no task of a project that has more than the limit', async () => {
  const box = await sandbox();
  box.write('app/project.yaml', 'name: App\n');
  for (let n = 0; n <= 5000; n++) box.write(`app/tasks/${n}.md`, '');
  expect((await box.run(['task', 'app', 'x'])).all).toContain('more than 5000 files');
  expect((await box.json('plan')).problems).toMatchObject([
    { message: expect.stringContaining('more than 5000 files') },
  ]);
});

it('names each of 2,000 missing tasks, and each task of a circle of 2,000', async () => {
  const box = await sandbox();
  box.write('app/project.yaml', 'name: App\n');
  const queue = (name: string, after: string) =>
    box.write(`app/tasks/${name}.md`, `---\nstatus: queued\nafter: ${after}\n---\nText\n`);
  for (let n = 0; n < 2000; n++) {
    queue(`task-${n}`, `missing-${n}`);
    queue(`round-${n}`, `round-${(n + 1) % 2000}`);
  }
  const tasks = await listTasks(box.open(), tmuxEngine(box.open()));
  expect(['round-1999', 'task-1999'].map((name) => tasks.find((task) => task.name === name)!.reason)).toEqual([
    expect.stringMatching(/^after goes round in a circle: round-1999 → round-0 → round-1 /),
    'after names "missing-1999", which is no task',
  ]);
});
