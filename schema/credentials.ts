/** Passwords and tokens in URLs, which Croft neither stores nor shows. */

export interface Credentials {
  /** The scheme, host and port that they are for. */
  origin: string;
  username: string;
  /** Undefined where one word stands before the "@", which may be a token or only a name. */
  password: string | undefined;
}

// A pasted password may hold a bare "/". Only digits between the colon and the slash are a port.
const USER_INFO = /^([a-z][\w+.-]*:\/\/)([^/]*|[^/:@[]*:(?!\d*\/)[^@]*)@/i;
const WITHOUT_SCHEME = /^[^/:@]*:(?!\/\/)[^@]*@/;
const URL_IN_TEXT = /\b[a-z][\w+.-]{0,20}:\/\/[^\s"]+/gi;

const SECRET_FILE =
  /^\.env([.-].*|rc|~)?$|\.(env|key|pem|p12|pfx|tfvars)$|^\.(dev\.vars|npmrc|netrc|pypirc|pgpass|git-credentials)$|^\.?(secrets?|credentials?)(\.(json|ya?ml|toml|ini|txt))?$|^id_(rsa|ecdsa|ed25519)$/i;
const TEMPLATE = /[.-](example|sample|template|dist|defaults)\b/i;

export const HELPER_HINT = 'Give git a credential helper, or use an ssh URL.';

/** An ssh URL keeps its user name, which chooses the account and proves nothing. */
export function withoutCredentials(url: string): string {
  const [found, scheme = '', userInfo = ''] = USER_INFO.exec(url) ?? [];
  if (found === undefined) return url.replace(WITHOUT_SCHEME, '');
  const user = /ssh/i.test(scheme) ? `${userInfo.split(':')[0]}@` : '';
  return scheme + user + url.slice(found.length);
}

export function hasCredentials(url: string): boolean {
  return withoutCredentials(url) !== url;
}

/** The text with every URL in it stripped of its credentials. */
export function hideCredentials(text: string): string {
  return text.replace(URL_IN_TEXT, withoutCredentials);
}

/** Git takes them from http and https URLs only. */
export function credentialsOf(url: string): Credentials | undefined {
  const userInfo = USER_INFO.exec(url)?.[2];
  const origin = /^https?:\/\/[^/]+/i.exec(withoutCredentials(url))?.[0];
  if (userInfo === undefined || origin === undefined) return undefined;
  const [username = '', ...rest] = userInfo.split(':');
  return { origin, username: decode(username), password: rest.length > 0 ? decode(rest.join(':')) : undefined };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // Git too takes a stray "%" as it stands.
    return text;
  }
}

/** project.yaml, and the copies that people, editors and merge tools leave: `project.yaml.bak`, `project (1).yaml`. */
export function isLikeProjectFile(path: string): boolean {
  return /(^|[^a-z])project(?![a-z])[^/]*\.ya?ml[^/]*$/i.test(path);
}

/** Goes by the lines, so that it also holds for a file with a syntax error, and for a line that is commented out. */
export function hasCredentialsInRepo(yaml: string): boolean {
  const values = yaml.matchAll(/\brepo["']?\s*:\s*(?:[>|][+-]?\s+)?["']?([^\s"']+)/gi);
  return [...values].some(([, url = '']) => hasCredentials(url));
}

/** By its name, a file that is there to hold secrets. A template such as `.env.example` is not. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return SECRET_FILE.test(name) && !TEMPLATE.test(name);
}
