import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { DOCKER, installDocker } from '../../support/docker.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

/** A running Croft whose Docker engine is down until `no-engine` is removed. */
async function dockerBox(yaml = '') {
  const box = await fleetBox({
    projects: { bees: DOCKER + yaml },
    env: { UNRELATED_SECRET: 'x' },
  });
  const recorded = installDocker(box);
  box.write(`${box.home}/no-engine`, '');
  await box.up();
  return Object.assign(box, { recorded });
}

const writable = ({ root }: { root: string }, args: string[]) =>
  args.flatMap((arg) => /^type=bind,src=[^,]+,dst=([^,]+)$/.exec(arg)?.[1].replace(`${root}/`, '') ?? []);

it('fails without an engine, and with one runs in a container that holds only its own directories', async () => {
  const box = await dockerBox();
  const sent = await box.send('bees', 'hello');
  expect((await box.reaches('bees-sky', 'failed')).reason).toContain('no Docker engine answers (Cannot connect');
  expect(box.exists(`${box.home}/docker-run`)).toBe(false);
  expect(box.prompts()).toEqual([]);

  rmSync(`${box.home}/no-engine`);
  await box.wake('bees');
  expect((await box.answer(sent)).reply).toBe('echo: hello');
  const { chat } = await box.session('bees-sky');
  await until(() => box.read(`bees/.chats/${chat}.jsonl`).includes('echo: hello'));

  const name = `${box.open().tmux.socket}-bees-sky`;
  const home = box.path('.git/croft/containers/bees-sky');
  const args = box.recorded('run');
  expect(args.join(' ')).toContain(
    `run --rm --init --interactive --tty --name ${name} --user ${process.getuid?.()}:${process.getgid?.()} --cap-drop ALL --security-opt no-new-privileges --mount`,
  );
  expect(args.join(' ')).toContain(
    `--workdir ${box.path('bees')} --env HOME=${home} --env CLAUDE_CONFIG_DIR=${home} --env ANTHROPIC_AUTH_TOKEN `,
  );
  expect(args.join(' ')).toContain('--entrypoint claude example/claude:1');
  expect(args.join(' ')).not.toMatch(/UNRELATED_SECRET|made-up-token/);
  expect(writable(box, args)).toEqual([
    '.git/croft/agents/bees-sky',
    '.git/croft/containers/bees-sky',
    '.git/croft/sandboxes/bees/cache',
    '.git/croft/sandboxes/bees/runs/sky/scratch',
    'bees',
  ]);
  // Every launch carries this, or Claude Code's clean-up would remove old chats in the whole config directory.
  expect(JSON.parse(args[args.indexOf('--settings') + 1]!).cleanupPeriodDays).toBe(36_500);

  rmSync(`${box.home}/docker-stop`);
  await box.suspend('bees-sky');
  expect(box.recorded('stop')).toEqual(['stop', name]);
});

it('runs a trigger in a container with no terminal, and not at all without an engine', async () => {
  const trigger = '{enabled: true, trigger: {type: schedule, cron: "0 9 1 1 *"}, run: {prompt: Count the bees}}';
  const box = await dockerBox(`triggers: {count: ${trigger}}`);
  const run = () => box.run(['run', 'bees', 'count']);
  expect((await run()).stderr).toContain('no Docker engine answers');
  expect(box.prompts()).toEqual([]);

  rmSync(`${box.home}/no-engine`);
  expect((await run()).stdout).toContain('echo: Count the bees');
  const args = box.recorded('run');
  expect(args).not.toContain('--tty');
  expect(writable(box, args)).toEqual([
    '.git/croft/containers/bees-trigger_count',
    '.git/croft/sandboxes/bees/cache',
    '.git/croft/sandboxes/bees/runs/trigger+count/scratch',
    'bees',
  ]);
  expect(args).toContain(
    `type=bind,src=${box.path('bees/project.yaml')},dst=${box.path('bees/project.yaml')},readonly`,
  );
  expect(box.read(`bees/.chats/${args[args.indexOf('--session-id') + 1]}.jsonl`)).toContain('echo: Count the bees');
});
