import { realpathSync, renameSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { transcriptFolder } from '../../../reconciler/adapters/claude/home.ts';
import { findOwner } from '../../../reconciler/adapters/state/owner.ts';
import { isAlive } from '../../../reconciler/adapters/state/process.ts';
import { KEEPERS } from '../../../reconciler/doors/keepers.ts';
import { wake } from '../../../reconciler/features/agents/actions.ts';
import { agentControllers } from '../../../reconciler/features/agents/controllers.ts';
import { observeFleet } from '../../../reconciler/features/agents/observe.ts';
import { readRecord } from '../../../reconciler/features/agents/records.ts';
import { Sessions } from '../../../reconciler/features/agents/sessions.ts';
import { noteExit } from '../../../reconciler/features/agents/steps/exit.ts';
import { start } from '../../../reconciler/features/agents/steps/start.ts';
import { followMoves } from '../../../reconciler/features/moves/follow.ts';
import { planAll } from '../../../reconciler/loop/once.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

it('adopts its agents after a kill -9 mid-turn, and loses no chat with the tmux server', async () => {
  const box = await fleetBox({ projects: { bees: 'agents: {sky: {run: always}, alloy: {}}' } });
  // In the background Croft leads a process group, which is what a service manager ends.
  await box.croft('send', 'bees/alloy', 'The word is APPLE', '--wait');
  const sent = [await box.send('bees', '@@hold'), await box.send('bees', 'second'), await box.send('bees', 'third')];
  await until(() => box.prompts().length === 2);
  const { pid } = await box.reaches('bees-sky', 'active');
  await box.tmux('split-window', '-t', '=bees-sky:', 'cat');
  await box.tmux('new-window', '-t', '=bees-sky:', 'cat');

  const owner = findOwner(box.path('.git/croft'), box.root)!;
  process.kill(-owner.pid, 'SIGKILL');
  await until(() => !isAlive(owner.pid));
  const second = await box.up();
  expect(await box.session('bees-sky')).toMatchObject({ status: 'active', pid, pending: 2 });
  box.claude.mock.release();
  for (const message of sent) expect((await box.answer(message)).error).toBeUndefined();
  expect(box.prompts().slice(1)).toEqual(['Message: @@hold', 'second', 'third']);
  expect((await box.reaches('bees-sky', 'idle')).pid).toBe(pid);

  await second.stop();
  rmSync(box.path('.git/croft'), { recursive: true });
  await box.up();
  expect(await box.ask('bees', 'fourth')).toBe('echo: fourth');
  expect((await box.session('bees-sky')).pid).toBe(pid);

  await box.reaches('bees-sky', 'idle');
  await box.tmux('kill-server');
  await box.reaches('bees-sky', 'ready');
  expect((await box.session('bees-alloy')).status).toBe('stopped');
  await box.ask('bees/alloy', 'Which word?');
  expect(box.lastRequest()).toContain('APPLE');
});

it('keeps the chat through a mv mid-turn, a moved root and a promotion', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const first = await box.up();
  await box.ask('bees', 'The word is APPLE');
  const { chat } = await box.session('bees-sky');
  const remembers = async (question: string) => {
    await box.ask('hives', question);
    expect(box.lastRequest()).toContain('APPLE');
    expect((await box.session('hives-sky')).chat).toBe(chat);
  };

  await box.send('bees', '@@hold');
  await until(() => box.prompts().length === 2);
  // The prompt is written a moment after it is sent, and what is written while the link dangles is lost.
  await box.written('bees-sky', '@@hold');
  renameSync(box.path('bees'), box.path('hives'));
  await box.wake('hives');
  await until(async () => (await box.session('hives-sky')).reason?.includes('still at work as bees-sky'));
  await until(() => box.exists(transcriptFolder({ home: box.claude.configDir }, box.path('bees'))));
  box.claude.mock.release();
  await remembers('After the mv?');
  expect(box.lastRequest()).toContain('"Message: @@hold');
  expect(box.lastRequest()).toContain('echo: Message: @@hold');
  await until(async () => (await box.tmux('list-sessions', '-F', '#S')) === 'hives-sky');
  expect(box.exists('bees')).toBe(false);

  await first.stop();
  renameSync(box.root, `${box.dir}/moved`);
  box.root = `${box.dir}/moved`;
  await box.croft('trust', '--all');
  await box.up();
  await remembers('After the root moved?');
  expect(box.exists(`${box.dir}/root`)).toBe(false);

  await box.croft('promote', 'hives', await box.repo('code'));
  await box.croft('trust', 'hives');
  await remembers('After the promotion?');
  expect(box.lastRequest()).toContain(`Your working directory is ${box.path('hives/code')}.`);
});

it('follows a mv mid-turn in a pass that comes before the watcher has told of it', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const daemon = await box.up();
  await box.send('bees', '@@hold');
  await until(() => box.prompts().length === 1);
  await box.reaches('bees-sky', 'active');
  await daemon.stop();

  const croft = box.open();
  croft.tree.scan();
  renameSync(box.path('bees'), box.path('hives'));
  await box.wake('hives');
  const { steps } = await planAll(croft, agentControllers(new Sessions(croft)));
  expect(steps.map(({ kind }) => kind)).not.toContain('start');

  await followMoves(croft, () => KEEPERS);
  expect(realpathSync(transcriptFolder({ home: box.claude.configDir }, box.path('bees')))).toBe(
    box.path('hives/.chats'),
  );
  expect(await box.session('hives-sky')).toMatchObject({ status: 'queued', pid: null });
});

it('shows an agent that died mid-turn, and nudges it on only within maxRetries', async () => {
  const recovery = 'recovery: {autoReDrive: true, debounceMs: 0, maxRetries: 1}';
  const box = await fleetBox({ projects: { bees: recovery } });
  box.claude.mock.options.respond = ({ prompt }) =>
    prompt.includes('Message from Croft')
      ? { kind: 'text', block: { type: 'text', text: '…' }, pause: new Promise(() => {}) }
      : undefined;
  await box.up();
  const kill = async (prompts: number, text: string) => {
    await until(() => box.prompts().length === prompts);
    // A prompt that had not reached the transcript would be sent again.
    await box.written('bees-sky', text);
    process.kill((await box.reaches('bees-sky', 'active')).pid!, 'SIGKILL');
  };

  const sent = await box.send('bees', '@@hold');
  await kill(1, '@@hold');
  expect((await box.answer(sent)).error).toContain('died in the middle of a turn');
  await kill(2, 'go on from there');
  expect(box.prompts()[1]).toContain('go on from there');
  await until(() => box.read('.git/croft/croft.log').split('has exited').length === 3);
  expect(await box.reaches('bees-sky', 'failed')).toMatchObject({
    reason: 'It died in the middle of a turn',
    pending: 0,
  });

  box.write('bees/project.yaml', 'name: bees\nrecovery: {surfaceKilledTask: false}');
  const unseen = await box.send('bees', '@@hold again');
  await kill(3, '@@hold again');
  await box.answer(unseen);
  expect((await box.reaches('bees-sky', 'suspended')).reason).toBeNull();
});

it('goes on in a new chat when it was killed before its first prompt reached the transcript', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const chat = '00000000-0000-4000-8000-000000000001';
  box.write(`bees/.chats/${chat}.jsonl`, `${JSON.stringify({ type: 'mode', mode: 'normal', sessionId: chat })}\n`);
  box.write('bees/.chats/index.json', JSON.stringify({ chats: { [chat]: { agent: 'sky' } }, current: { sky: chat } }));
  await box.up();
  expect(await box.ask('bees', 'hello')).toBe('echo: hello');
  expect((await box.session('bees-sky')).chat).not.toBe(chat);
});

it('answers a message that is sent after an idle agent has died, with no word of failure', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  await box.up();
  await box.ask('bees', 'hi');
  process.kill((await box.reaches('bees-sky', 'idle')).pid!, 'SIGKILL');
  expect(await box.croft('send', 'bees', 'again', '--wait')).toBe('echo: again');
});

it('does not call an agent failed for a message that comes while its death is being noted', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const running = await box.up();
  await box.ask('bees', 'hi');
  const { pid } = await box.reaches('bees-sky', 'idle');
  await running.stop();
  process.kill(pid!, 'SIGKILL');
  await until(async () => (await box.session('bees-sky')).pid === null);

  const croft = box.open();
  const [agent] = (await observeFleet(croft, 'bees-sky')).agents;
  await box.send('bees', 'again');
  await noteExit(agent).run(croft);
  expect(await box.session('bees-sky')).toMatchObject({ status: 'resuming' });
});

it('does not hold a failed start against a wake that is being written at that moment', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const croft = box.open();
  const sky = { id: 'bees-sky', name: 'sky', project: croft.tree.require('bees') };
  const [agent] = (await observeFleet(croft, sky.id)).agents;
  box.write('bees/.chats/index.json', '{"version": 99}');

  await start(agent, 'wake').run(croft);
  expect(readRecord(croft.stateDir, sky.id).failure?.reason).toContain('newer Croft');
  await Promise.all([wake(croft, sky, { fresh: true }), start(agent, 'wake').run(croft)]);
  expect(readRecord(croft.stateDir, sky.id).failure).toBeUndefined();
});
