import { chmodSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

// Records its arguments. For "run" it starts the real Claude Code with the variables that a container would get.
const RECORDING_DOCKER = `#!/bin/sh
printf '%s\\0' "$@" > "$HOME/docker-$1"
if [ -e "$HOME/no-engine" ]; then echo 'Cannot connect to the Docker daemon' >&2; exit 1; fi
[ "$1" = run ] || exit 0
passed=
while [ "$1" != --entrypoint ]; do
  if [ "$1" = --env ]; then
    case $2 in *=*) passed="$passed $2" ;; *) passed="$passed $2=$(printenv "$2")" ;; esac
  fi
  shift
done
shift 3
exec env -i PATH="$PATH" TMPDIR="$TMPDIR" TERM=xterm $passed "$CROFT_CLAUDE" "$@"
`;

/** A running Croft whose Docker engine is down until `no-engine` is removed. */
async function dockerBox(yaml = '') {
  const box = await fleetBox({
    projects: { bees: `docker: true\ndockerImage: example/claude:1\n${yaml}` },
    env: { UNRELATED_SECRET: 'x' },
  });
  box.write(`${box.dir}/bin/docker`, RECORDING_DOCKER);
  chmodSync(`${box.dir}/bin/docker`, 0o755);
  box.write(`${box.home}/no-engine`, '');
  box.env.PATH = `${box.dir}/bin:${box.env.PATH}`;
  await box.up();
  const recorded = (command: string) => box.read(`${box.home}/docker-${command}`).split('\0').slice(0, -1);
  return Object.assign(box, { recorded });
}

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
  const mount = (path: string, more = '') => `--mount type=bind,src=${box.path(path)},dst=${box.path(path)}${more}`;
  const args = box.recorded('run');
  expect(args.slice(0, args.indexOf('example/claude:1') + 1).join(' ')).toBe(
    [
      `run --rm --init --interactive --tty --name ${name} --user ${process.getuid?.()}:${process.getgid?.()}`,
      '--cap-drop ALL --security-opt no-new-privileges',
      mount(home),
      mount('bees'),
      mount('.git/croft/agents/bees-sky'),
      mount('bees/project.yaml', ',readonly'),
      `--workdir ${box.path('bees')} --env HOME=${home} --env CLAUDE_CONFIG_DIR=${home}`,
      '--env ANTHROPIC_AUTH_TOKEN --env ANTHROPIC_BASE_URL --env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
      '--env CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL --env CLAUDE_CODE_MAX_RETRIES --env LANG',
      '--entrypoint claude example/claude:1',
    ].join(' '),
  );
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
  const home = box.path('.git/croft/containers/bees-trigger_count');
  expect(args).not.toContain('--tty');
  expect(args.filter((_, index) => args[index - 1] === '--mount')).toEqual([
    `type=bind,src=${home},dst=${home}`,
    `type=bind,src=${box.path('bees')},dst=${box.path('bees')}`,
    `type=bind,src=${box.path('bees/project.yaml')},dst=${box.path('bees/project.yaml')},readonly`,
  ]);
  expect(box.read(`bees/.chats/${args[args.indexOf('--session-id') + 1]}.jsonl`)).toContain('echo: Count the bees');
});
