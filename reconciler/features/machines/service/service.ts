/** `croft up` as a job for the system's service manager, whichever that is. */
import { createHash } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { slugify } from '../../../../schema/names.ts';
import { realPath } from '../../../adapters/state/disk.ts';
import type { Croft } from '../../../croft.ts';
import { cliScript } from '../../../package.ts';

export interface Service {
  name: string;
  root: string;
  home: string;
  /** XDG_CONFIG_HOME. */
  configDir: string;
  command: string[];
  env: Record<string, string>;
}

export interface Manager {
  fileOf: (service: Service) => string;
  /** What the manager itself makes when the service is enabled. */
  linksOf: (service: Service) => string[];
  render: (service: Service) => string;
  /** The shell commands that start it now and at each login, and that undo that. */
  start: (service: Service) => string[];
  stop: (service: Service) => string[];
}

/** A service starts with almost no environment. TMUX_TMPDIR must match the shell's, or `attach` finds no agent. */
const CARRIED =
  /^(PATH|LANG|LC_ALL|TZ|TMUX_TMPDIR|NO_PROXY|no_proxy|NODE_EXTRA_CA_CERTS|CLAUDE_CONFIG_DIR|CROFT_(MACHINE|CLAUDE|NOTIFY|URL|ALLOW_BYPASS))$/;
const PATHS = ['CLAUDE_CONFIG_DIR', 'CROFT_CLAUDE', 'NODE_EXTRA_CA_CERTS'];

/** These may be secret, so they are never copied into a file that is printed. */
const WITHHELD =
  /^(CROFT_(TOKEN|SECRET_\w+)|(ANTHROPIC|AWS)_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+)|HTTPS?_PROXY|https?_proxy|CLOUD_ML_REGION|GOOGLE_APPLICATION_CREDENTIALS)$/;

export function withheldNames(env: NodeJS.ProcessEnv): string[] {
  return Object.keys(env).filter((name) => WITHHELD.test(name) && env[name]);
}

function carriedEnv(env: NodeJS.ProcessEnv): Record<string, string> {
  const entries = Object.entries(env).flatMap(([name, value]): [string, string][] => {
    if (!value || !CARRIED.test(name)) return [];
    return [[name, PATHS.includes(name) && value.includes('/') ? resolve(value) : value]];
  });
  return Object.fromEntries(entries.sort(([a], [b]) => a.localeCompare(b)));
}

/** Each root has a service of its own. */
function nameOf({ root, home }: Croft): string {
  if (root === realPath(join(home, 'croft'))) return 'croft';
  const digest = createHash('sha256').update(root).digest('hex').slice(0, 6);
  return ['croft', slugify(basename(root)), digest].filter(Boolean).join('-');
}

const xdgConfigHome = ({ env, home }: Croft): string => env.XDG_CONFIG_HOME || join(home, '.config');

/** Where a person keeps what is about this machine and no workspace. */
export const configDirOf = (croft: Croft): string => join(xdgConfigHome(croft), 'croft');

export function serviceOf(croft: Croft, upFlags: string[]): Service {
  const { root, home, env } = croft;
  return {
    name: nameOf(croft),
    root,
    home,
    configDir: xdgConfigHome(croft),
    command: [process.execPath, cliScript, 'up', '--root', root, '--no-link', ...upFlags],
    env: carriedEnv(env),
  };
}

/** The person's own variables, secrets among them. */
export function envFileOf({ configDir, name }: Service): string {
  return join(configDir, 'croft', `${name}.env`);
}

/** Node reads the file, since launchd cannot. It refuses to start if the file is missing. */
export function withEnvFile(service: Service): Service {
  return { ...service, command: service.command.toSpliced(1, 0, `--env-file=${envFileOf(service)}`) };
}
