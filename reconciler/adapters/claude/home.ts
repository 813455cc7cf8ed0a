import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { cleanEnv } from '../shell/environment.ts';

/** One Claude Code installation as Croft runs it. */
export interface Claude {
  bin: string;
  /** The config directory: login, transcripts and live session files. */
  home: string;
  /** `.claude.json`, which holds folder trust. */
  configFile: string;
  /** It is not the one that the person's own `claude` uses. */
  isPrivate: boolean;
  /** The whole environment of a `claude` process. */
  env: Record<string, string>;
}

/** Names the config directory. */
export const HOME_VARIABLE = 'CLAUDE_CONFIG_DIR';

const MAX_FOLDER_NAME = 200;

/** `privateHome` replaces the person's own config directory. */
export function locateClaude(callerEnv: NodeJS.ProcessEnv, privateHome?: string): Claude {
  const env = cleanEnv(callerEnv);
  const userHome = env.HOME || homedir();
  const own = env.CLAUDE_CONFIG_DIR ? resolve(env.CLAUDE_CONFIG_DIR) : undefined;
  // Naming the usual directory would make Claude Code look for its login and `.claude.json` elsewhere.
  const isUsual = own === undefined && privateHome === join(userHome, '.claude');
  const configDir = isUsual ? undefined : (privateHome ?? own);
  if (configDir) env.CLAUDE_CONFIG_DIR = configDir;
  const bin = env.CROFT_CLAUDE || 'claude';
  return {
    // Each run has its own working directory, where a relative path would mean something else.
    bin: bin.includes('/') ? resolve(bin) : bin,
    home: configDir ?? join(userHome, '.claude'),
    configFile: join(configDir ?? userHome, '.claude.json'),
    isPrivate: configDir !== own,
    env,
  };
}

/** The name under `<home>/projects/` that Claude Code gives a working directory. Pass the real path. */
export function encodeCwd(path: string, platform = process.platform): string {
  // There the system keeps accents apart from their letters, and Claude Code joins them.
  const realCwd = platform === 'darwin' ? path.normalize('NFC') : path;
  const name = realCwd.replace(/[^A-Za-z0-9]/g, '-');
  if (name.length <= MAX_FOLDER_NAME) return name;
  let hash = 0;
  for (let i = 0; i < realCwd.length; i++) hash = (Math.imul(hash, 31) + realCwd.charCodeAt(i)) | 0;
  return `${name.slice(0, MAX_FOLDER_NAME)}-${Math.abs(hash).toString(36)}`;
}

/** Where a login is stored, except on macOS, which has it in the keychain. */
export const credentialsFile = ({ home }: Pick<Claude, 'home'>): string => join(home, '.credentials.json');

export function transcriptFolders(claude: Pick<Claude, 'home'>): string {
  return join(claude.home, 'projects');
}

/** Where Claude Code writes the transcripts of sessions run in `realCwd`. */
export function transcriptFolder(claude: Pick<Claude, 'home'>, realCwd: string): string {
  return join(transcriptFolders(claude), encodeCwd(realCwd));
}

const FOR_MODEL = /^(ANTHROPIC_|CLAUDE_CODE_)/i;
const FOR_BEDROCK = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK|(DEFAULT_)?REGION)$/;

/** The names of those variables that Claude Code needs to reach its model. */
export function modelVariables(env: Claude['env']): string[] {
  return Object.keys(env).filter(
    (name) => FOR_MODEL.test(name) || (env.CLAUDE_CODE_USE_BEDROCK && FOR_BEDROCK.test(name)),
  );
}

/** The hosts at which Claude Code reaches its model and renews its login. */
export function modelHosts(env: Claude['env']): string[] {
  const named = Object.entries(env).filter(([name, url]) => /^ANTHROPIC_\w*BASE_URL$/.test(name) && URL.canParse(url));
  if (named.length > 0) return named.map(([, url]) => new URL(url).host);
  if (env.CLAUDE_CODE_USE_BEDROCK) return [`bedrock-runtime.${env.AWS_REGION ?? 'us-east-1'}.amazonaws.com`];
  return ['api.anthropic.com', 'claude.ai', 'platform.claude.com'];
}

// Claude Code's clean-up covers every chat in the config directory, the person's other projects included.
export const RETENTION_DAYS = 36_500;
