#!/usr/bin/env node
// Stands in for the docker command, where no engine can run. It records its arguments. For "run" it has bubblewrap make
// the mounts, the network and the environment that they ask for, around an "image" of the system and the real Claude Code.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const { HOME, CROFT_CLAUDE } = process.env;
const args = process.argv.slice(2);
writeFileSync(`${HOME}/docker-${args[0]}`, args.map((arg) => `${arg}\0`).join(''));

if (existsSync(`${HOME}/no-engine`)) {
  console.error('Cannot connect to the Docker daemon');
  process.exit(1);
}
if (args[0] === 'info' && existsSync(`${HOME}/engine-info`)) console.log(readFileSync(`${HOME}/engine-info`, 'utf8'));
if (args[0] !== 'run') process.exit(0);

const at = args.indexOf('--entrypoint');
const valuesOf = (flag) => args.slice(0, at).filter((_, index) => args[index - 1] === flag);

function mount(csv) {
  const { type, src, dst, readonly } = Object.fromEntries(csv.split(',').map((field) => [...field.split('='), true]));
  return type === 'tmpfs' ? ['--tmpfs', dst] : [readonly ? '--ro-bind' : '--bind', src, dst];
}

const image = ['/usr', '/bin', '/lib', '/lib64', '/etc', dirname(process.execPath)].filter(existsSync);
const env = valuesOf('--env').map((each) => (each.includes('=') ? each.split('=') : [each, process.env[each]]));
const bwrap = [
  ['--die-with-parent', '--unshare-user', '--unshare-pid', '--cap-drop', 'ALL'],
  valuesOf('--network').includes('none') ? ['--unshare-net'] : [],
  ['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
  image.flatMap((dir) => ['--ro-bind', dir, dir]),
  ['--ro-bind', realpathSync(CROFT_CLAUDE), '/opt/claude'],
  valuesOf('--mount').flatMap(mount),
  ['--chdir', valuesOf('--workdir')[0], args[at + 1], ...args.slice(at + 3)],
].flat();
const PATH = `/opt:/usr/bin:/bin:${dirname(process.execPath)}`;
const child = spawn('bwrap', bwrap, { env: { PATH, TERM: 'xterm', ...Object.fromEntries(env) }, stdio: 'inherit' });
child.on('exit', (status) => process.exit(status ?? 1));
