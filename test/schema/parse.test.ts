import { describe, expect, it } from 'vitest';
import { parseProjectFile, parseSettings } from '../../schema/parse.ts';

const parse = (text: string) => parseProjectFile('', 'project.yaml', text);

describe('reading project.yaml as people type it', () => {
  it.each([
    ['status: Paused', { status: 'paused' }],
    ['Permission_Mode: ACCEPT-EDITS', { permissionMode: 'acceptEdits' }],
    ['docker: Yes\nhooksMcpEnabled: off', { docker: true, hooksMcpEnabled: false }],
    ['domain: garden', { domain: ['garden'] }],
    ['domain: garden, bees', { domain: ['garden', 'bees'] }],
    ['domain: [garden, "", 2024]', { domain: ['garden', '2024'] }],
    ['name: 2024', { name: '2024' }],
    ['name: 1.10\nsummary: no', { name: '1.10', summary: 'no' }],
    ['name:\nmodel: ""\nmaxTurns: ~\nrecovery:\nlinks:', {}],
    ['maxTurns: "50"', { maxTurns: 50 }],
    ['name: Bees\r\ngroup: House \r\n', { name: 'Bees', group: 'house' }],
    ['links: https://example.com', { links: [{ label: '', url: 'https://example.com' }] }],
    ['agents: [Ann, bob]', { agents: { ann: {}, bob: {} } }],
    ['agents:\n  sky:\n  Echo: {run: Always}', { agents: { sky: {}, echo: { run: 'always' } } }],
    ['agents:\n  a: &same {model: opus}\n  b: *same', { agents: { a: { model: 'opus' }, b: { model: 'opus' } } }],
    ['summary: |\n  Note:\u00A0pasted', { summary: 'Note:\u00A0pasted' }],
    ['# nothing yet\n', {}],
  ])('takes %j', (text, value) => {
    expect(parse(text)).toMatchObject({ problems: [] });
    expect(parse(text).value).toEqual(value);
  });

  it.each([
    '2024-03-25',
    '2024/3/25',
    '2024.03.25',
    '20240325',
    '25/03/2024',
    '3/25/2024',
    '25.3.2024',
    '25 March 2024',
    '25th of march 2024',
    'Mar 25, 2024',
    'Monday, March 25th, 2024',
    '25-MAR-2024',
    '2024-03-25T09:30:00Z',
    '2024-03-25 09:30',
  ])('reads the date %s', (date) => {
    expect(parse(`started: ${date}`)).toMatchObject({ value: { started: '2024-03-25' }, problems: [] });
  });
});

describe('a problem names the place, the cause and the fix', () => {
  it.each([
    [
      'name: A\npermissionMode: acept',
      'invalid_value',
      'error',
      2,
      17,
      /permissionMode "acept" is not a known value/,
      /Did you mean "acceptEdits"\?/,
    ],
    ['status: archvied', 'invalid_value', 'error', 1, 9, /status "archvied"/, /"archived"/],
    ['visibility: secret', 'invalid_value', 'warning', 1, 13, /visibility "secret"/, /private, public/],
    ['name: A\nsumary: x', 'unknown_key', 'warning', 2, 1, /sumary is not a known key/, /"summary"/],
    ['agents:\n  sky:\n    rum: always', 'unknown_key', 'warning', 3, 5, /agents.sky.rum/, /"run"/],
    ['agents:\n  my-bot: {}', 'invalid_value', 'error', 2, 3, /not an agent name/, /letter/],
    [
      'started: 01/02/2024',
      'invalid_value',
      'warning',
      1,
      10,
      /started "01\/02\/2024" is an ambiguous date/,
      /2024-02-01 or 2024-01-02/,
    ],
    ['started: 2024-02-30', 'invalid_value', 'warning', 1, 10, /not a date/, /YYYY-MM-DD/],
    ['maxTurns: 1,5', 'invalid_value', 'error', 1, 11, /not a/, /digits/],
    ['maxTurns: 0', 'invalid_value', 'error', 1, 11, /too small/, /least is 1/],
    ['model: --help', 'invalid_value', 'error', 1, 8, /not a name/, /"-"/],
    ['repo: --upload-pack=x', 'invalid_value', 'error', 1, 7, /not a git URL/, /https/],
    ['path: code/x', 'invalid_value', 'error', 1, 7, /not an absolute path/, /~\//],
    ['schemaVersion: 2', 'invalid_value', 'error', 1, 16, /newer/, /Upgrade/],
    ['status: idea\nStatus: done', 'invalid_value', 'error', 2, 9, /repeats status/, /one of the two/],
    ['agents:\n\tsky: {}', 'syntax', 'error', 2, 1, /tab/, /spaces/],
    [
      'name: A\n<<<<<<< HEAD\nstatus: idea\n=======\nstatus: done\n>>>>>>> b',
      'syntax',
      'error',
      2,
      1,
      /merge conflict/,
      /marker/,
    ],
    ['name: A\rslug: a\r', 'syntax', 'error', 1, 8, /bare CR/, /LF or CRLF/],
    ['```yaml\nname: A\n```', 'syntax', 'error', 1, 1, /code fence/, /Remove/],
    ['agents:\n\u00A0\u00A0sky: {}', 'syntax', 'error', 2, 1, /no-break space/, /Retype/],
    ['name:\u00A0A', 'syntax', 'error', 1, 6, /no-break space/, /Retype/],
    ['name: A\nname: B', 'syntax', 'error', 2, 1, /twice/, /one of the two/],
    ['name: Lab: DNS', 'syntax', 'error', 1, 7, /holds ": "/, /quotes/],
    ['- name: A', 'syntax', 'error', 1, 1, /not a map/, /key: value/],
    ['a: &a [*a]', 'syntax', 'error', 1, 8, /alias/, /anchor/],
  ])('for %j', (text, code, severity, line, column, message, hint) => {
    expect(parse(text).problems).toEqual([
      {
        code,
        severity,
        file: 'project.yaml',
        line,
        column,
        message: expect.stringMatching(message),
        hint: expect.stringMatching(hint),
      },
    ]);
  });

  it('refuses an alias bomb', () => {
    const levels = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join()}]`);
    expect(parse(['l0: &l0 x', ...levels].join('\n')).problems).toMatchObject([
      { severity: 'error', hint: expect.stringContaining('at most 50') },
    ]);
  });

  it('keeps every good value beside the bad ones', () => {
    const { value, problems } = parse(
      'name: A\ncolour: red\nlinks: [{label: x}, "https://b"]\nrecovery: {maxRetries: -1, autoReDrive: yes}',
    );
    expect(value).toEqual({ name: 'A', links: [{ label: '', url: 'https://b' }], recovery: { autoReDrive: true } });
    expect(problems.map(({ line }) => line)).toEqual([2, 3, 4]);
  });

  it('warns of missing core keys and of a slug that is not the folder', () => {
    const { problems } = parseProjectFile('bees', 'bees/project.yaml', 'name: Bees\nslug: wasps\nsummary: ""\n');
    expect(problems.map(({ message }) => message)).toEqual([
      'status, domain, visibility, started, updated are missing',
      'slug "wasps" is not the name of the folder',
    ]);
  });
});

describe('triggers', () => {
  const good = 'good: {enabled: yes, trigger: {type: schedule, interval: 6h}, run: {prompt: Look}}';

  it.each([
    ['{type: schedule, cron: every monday}', '{prompt: x}', /not a cron schedule/],
    ['{type: schedule, cron: "61 * * * *"}', '{prompt: x}', /not a cron schedule/],
    ['{type: schedule, cron: "0 0 31 2 *"}', '{prompt: x}', /not a cron schedule/],
    ['{type: schedule, interval: soon}', '{prompt: x}', /not an interval/],
    ['{type: schedule}', '{prompt: x}', /exactly one of/],
    ['{type: event, on: onArchive}', '{}', /exactly one prompt/],
    ['{type: webhook, path: /x}', '{promptFile: ../x.md}', /relative .md path/],
  ])('switches off only the bad one: %s %s', (trigger, run, message) => {
    const { value, problems } = parse(`triggers:\n  ${good}\n  bad: {enabled: true, trigger: ${trigger}, run: ${run}}`);
    expect(Object.keys(value.triggers!)).toEqual(['good']);
    expect(problems).toMatchObject([{ severity: 'warning', line: 3, message: expect.stringMatching(message) }]);
  });

  it('keeps a trigger that has an unknown key', () => {
    const { value, problems } = parse(`triggers:\n  ${good.replace('Look', 'Look, colour: red')}`);
    expect(value.triggers!.good).toMatchObject({ enabled: true, run: { prompt: 'Look' } });
    expect(problems).toHaveLength(1);
  });

  it('says that a trigger without `enabled` is off', () => {
    expect(parse(`triggers:\n  ${good.replace('enabled: yes, ', '')}`).problems).toMatchObject([
      { message: 'triggers.good is off' },
    ]);
  });

  it('reads the older blocks as triggers', () => {
    const { value } = parse(
      'schedules:\n  a: {type: cron, cron: "@daily", prompt: x, enabled: true, resume_session: true}\n' +
        'hooks:\n  b: {event: onArchive, prompt: y, enabled: true, capabilities: {allowedTools: [Read], maxTurns: 3}}',
    );
    expect(value.schedules!.a).toEqual({
      enabled: true,
      trigger: { type: 'schedule', cron: '@daily' },
      run: { prompt: 'x', session: 'resume', tools: [] },
    });
    expect(value.hooks!.b).toEqual({
      enabled: true,
      trigger: { type: 'event', on: 'onArchive' },
      run: { prompt: 'y', session: 'new', tools: ['Read'], maxTurns: 3 },
    });
  });
});

describe('croft.yaml', () => {
  it('has a default for every key', () => {
    expect(parseSettings('croft.yaml', '').value).toEqual({
      maxRunning: 14,
      idleMinutes: 30,
      sweepMinutes: 5,
      claudeHome: 'user',
      maxUnattendedRuns: 200,
      autoCommit: true,
      syncMinutes: 0,
      machines: {},
      engines: {},
      defaults: {},
    });
  });

  it('takes fractions, and "off" for minutes', () => {
    const { value } = parseSettings('croft.yaml', 'sweepMinutes: .5\nsyncMinutes: Off\nidleMinutes: Never');
    expect(value).toMatchObject({ sweepMinutes: 0.5, syncMinutes: 0, idleMinutes: 0 });
  });
});
