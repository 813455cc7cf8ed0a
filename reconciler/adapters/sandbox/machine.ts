/** What a sandbox shows of this machine: the system and the toolchains, and nothing of the people who use it. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Command, pathFolders } from '../shell/environment.ts';
import { accessTo, type Policy } from '../shell/policy.ts';
import { isInside, listNames, readText } from '../state/disk.ts';
import { resolvePath } from '../tree/facts.ts';
import type { Plan } from './plan.ts';

/** People's files, other programs' sockets and temporary files, and what only root can read. */
const PRIVATE = [
  ['/home', '/root', '/Users', '/mnt', '/media', '/Volumes'],
  ['/tmp', '/var/tmp', '/run', '/var/mail', '/var/spool', '/var/log', '/var/backups', '/var/lib/docker'],
  ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssh', '/etc/ssl/private'],
].flat();

/** The places in dot folders that hold credentials, chats or histories. Of `.config`, most folders do. */
const STORES = [
  '.ssh .gnupg .pki .password-store .1password .config .git .dotfiles .Trash .var .android',
  '.aws .azure .oci .kube .docker .colima .lima .terraform.d .pulumi .fly .netlify .vault .ansible .cloudflared',
  '.mozilla .thunderbird .cache/google-chrome .cache/chromium .cache/mozilla',
  '.claude .codex .gemini .cursor .copilot .continue .cache/claude-cli-nodejs .local/share/opencode',
  '.local/state .local/share/keyrings .local/share/kwalletd .local/share/Trash .local/share/fish .local/share/atuin',
  '.npm .pip .bundle .gem/credentials .local/share/gem/credentials .cargo/credentials .cargo/credentials.toml',
  '.m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .ivy2/.credentials .sbt/.credentials',
  '.composer/auth.json .nuget/NuGet .hex/hex.config .huggingface .kaggle',
  '.cache/huggingface/token .cache/huggingface/stored_tokens',
].flatMap((line) => line.split(' '));

/** What version managers need of the dot files, and of `.config`. */
const TOOLCHAIN_SETTINGS = [
  '.tool-versions',
  '.nvmrc',
  '.python-version',
  '.ruby-version',
  '.config/mise',
  '.config/nvm',
];

/** What the programs in a `bin` load from beside it. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];

const NAMES_CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|\w+_(CA_BUNDLE|CAINFO)|PIP_CERT)$/;

function programFolders(env: Command['env']): string[] {
  return pathFolders(env).flatMap((dir) => {
    const hasOwnPrefix = basename(dir) === 'bin' && dirname(dir) !== env.HOME;
    return [dir, ...(hasOwnPrefix ? BESIDE_BIN.map((name) => join(dirname(dir), name)) : [])];
  });
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The policy with this machine's own places, and with every symlink resolved. */
export function onThisMachine(policy: Policy, env: Command['env'], home: string): Pick<Plan, 'policy' | 'links'> {
  const real = (paths: string[]): string[] => [...new Set(paths.map((path) => resolvePath(path, home)))];
  const inHome = (names: string[]): string[] =>
    names.map((name) => join(home, name)).filter((path) => existsSync(path));
  const dots = inHome(listNames(home).filter((name) => name.startsWith('.') && !TOOLCHAIN_SETTINGS.includes(name)));
  // A dot file can be a link into a folder that is shown.
  const stores = real([...inHome(STORES), ...dots.filter((path) => !isFolder(path))]);
  const closed = real([...PRIVATE, home, env.TMPDIR ?? '/tmp', ...policy.hide]);
  const certificates = Object.entries(env).flatMap(([name, value]) =>
    NAMES_CERTIFICATES.test(name) && value.startsWith('/') ? value : [],
  );
  const tools = real([...dots.filter(isFolder), ...inHome(TOOLCHAIN_SETTINGS), ...programFolders(env), ...certificates])
    .filter((path) => existsSync(path) && !stores.includes(path) && !closed.includes(path))
    .filter((path) => closed.some((dir) => isInside(dir, path)));

  const write = real(policy.write);
  const read = real([...policy.read, ...tools]).filter((path) => !write.some((dir) => isInside(dir, path)));
  const hide = [...closed, ...stores].filter((path) => !write.includes(path) && !read.includes(path));
  const resolved = {
    ...policy,
    write,
    read,
    hide,
    protect: [...new Set([...policy.protect, ...real(policy.protect)])],
  };
  const links = dots
    .map((path): [string, string] => [path, resolvePath(path, home)])
    .filter(([path, target]) => target !== join(resolvePath(home, home), basename(path)))
    .filter(([, target]) => accessTo(resolved, target) !== 'none');
  return { policy: resolved, links: Object.fromEntries(links) };
}

/** A read-only folder still lets a program connect to a socket in it. Linux lists those of this network namespace. */
export function listSockets(): string[] {
  return [...new Set(readText('/proc/net/unix')?.match(/(?<= )\/.*$/gm))];
}
