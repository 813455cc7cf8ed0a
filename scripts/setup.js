// Installs and builds whatever is missing. With --tests, also the programs that the tests drive.
// It runs before `npm ci` has, so it imports nothing but Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

function run(program, ...args) {
  const { status } = spawnSync(program, args, {
    stdio: 'inherit',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
  if (status !== 0) process.exit(status ?? 1);
}

const has = (program, flag) => spawnSync(program, [flag], { stdio: 'ignore' }).status === 0;
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Debian enables these as it installs them. The tests start servers of their own. */
const SERVICES = { 'openssh-server': 'ssh', 'redis-server': 'redis-server' };

function disableService(name) {
  spawnSync('update-rc.d', [name, 'disable'], { stdio: 'inherit' });
  spawnSync('service', [name, 'stop'], { stdio: 'ignore' });
}

function installPrograms() {
  const isDebian = existsSync('/etc/debian_version');
  const present = {
    git: has('git', '--version'),
    tmux: has('tmux', '-V'),
    [isDebian ? 'openssh-client' : 'openssh-clients']: has('ssh', '-V'),
    // sshd is not on an ordinary user's PATH, and older ones have no flag that just succeeds.
    'openssh-server': [...(process.env.PATH ?? '').split(':'), '/usr/sbin'].some((dir) => existsSync(`${dir}/sshd`)),
    'git-lfs': has('git-lfs', 'version'),
    'git-crypt': has('git-crypt', '--version'),
    gh: has('gh', '--version'),
    ...(process.platform === 'linux' && { bubblewrap: has('bwrap', '--version'), socat: has('socat', '-V') }),
    ripgrep: has('rg', '--version'),
    gcc: has('cc', '--version'),
    make: has('make', '--version'),
    'python3-pytest': has('pytest', '--version'),
    [isDebian ? 'redis-server' : 'redis']: has('redis-server', '--version'),
    chromium: BROWSERS.some((browser) => has(browser, '--version')),
  };
  const missing = Object.keys(present).filter((program) => !present[program]);
  if (missing.length === 0) return;
  if (isDebian && process.getuid?.() === 0) {
    run('apt-get', 'update', '-qq');
    // The browser tests are quicker with the headless shell, and do without it.
    const extras = missing.includes('chromium') ? ['chromium-headless-shell'] : [];
    if (missing.includes('gcc')) extras.push('libc6-dev');
    run('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...missing, ...extras);
    for (const program of missing) if (program in SERVICES) disableService(SERVICES[program]);
    return;
  }
  const installer = process.platform === 'darwin' ? 'brew install' : `sudo ${isDebian ? 'apt-get' : 'dnf'} install`;
  console.error(`The tests need ${missing.join(' and ')}. Run:\n  ${installer} ${missing.join(' ')}`);
  process.exit(1);
}

const isForTests = process.argv.includes('--tests');
if (isForTests) installPrograms();
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.log('Installing packages. This takes about a minute, once.');
  run('npm', 'ci', '--include=dev', '--loglevel=error');
}
const ENGINES = 'test/engines';
if (isForTests && changedAt(`${ENGINES}/node_modules/.package-lock.json`) < changedAt(`${ENGINES}/package-lock.json`)) {
  console.log('Installing Codex and OpenCode, which the tests drive.');
  run('npm', 'ci', '--prefix', ENGINES, '--loglevel=error');
}
run(process.execPath, 'scripts/build.js');
