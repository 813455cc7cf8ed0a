/** Which values of an environment or a file of settings are secrets. Pure. */
import * as z from 'zod';

export const secretSchema = z.object({
  value: z.string(),
  /** For a value that is also an ordinary word, such as the password "postgres". It is masked only after this name. */
  name: z.string().optional(),
});
export type Secret = z.infer<typeof secretSchema>;

const SECRET_NAME =
  /token(?!s|iz)|secret|passw|passphrase|credential|apikey|(^|_)(key|pass|pat|salt|dsn)(_|$)|_(pwd|auth)$/;
/** Such a name is about a secret, and holds none. */
const ABOUT_SECRET =
  /(^|_)(public|publishable)_|_(file|path|dir|sock|url|uri|name|user|method|type|header)$|^git_config_key/;

const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
const NO_VALUE = /^(true|false|null|none|.{0,3}|\$\{?\w+\}?|[[{<].*)$/i;
const ORDINARY = /^(.{0,5}|\p{L}{1,15}|\d{1,9})$/u;
/** A long run of letters and digits, which nobody would choose as the name of something. */
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{10,}|[a-z]{24,}/i;

/** `NAME=value`, `name: value` or `"name": "value"`, as in .env, .npmrc, YAML, TOML and JSON. */
const PAIR = /([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?![{[]|\/\/)([^\r\n]*))/g;

function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toLowerCase();
  return SECRET_NAME.test(words) && !ABOUT_SECRET.test(words);
}

function secretsOfPair(name: string, value: string): Secret[] {
  const inUrls = [...value.matchAll(URL_PASSWORD)].map(([, password = '']) => ({ value: password }));
  const secrets = inUrls.filter((each) => !ORDINARY.test(each.value) && !NO_VALUE.test(each.value));
  if (!isSecretName(name) || NO_VALUE.test(value)) return secrets;
  return [...secrets, ORDINARY.test(value) ? { value, name } : { value }];
}

/** By their names alone, since an environment also holds hashes and ids that are no secret. */
export function secretsOfEnv(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfPair(name, value.trim()));
}

/** In a file that `isForSecrets`, whatever looks random counts too, with any name or with none. */
export function secretsOfFile(text: string, isForSecrets: boolean): Secret[] {
  const pairs = [...text.matchAll(PAIR)].map(([, name = '', double, single, bare = '']) => ({
    name,
    value: (double ?? single ?? bare.replace(/\s+#.*/, '')).trim(),
  }));
  const named = pairs.flatMap(({ name, value }) => secretsOfPair(name, value));
  if (!isForSecrets) return named;
  const lines = text.split(/\s*[\r\n]\s*/).filter((line) => /^[\w+/-]+=*$/.test(line.trim()));
  const random = [...pairs.map(({ value }) => value), ...lines].filter((each) => RANDOM_RUN.test(each));
  return [...named, ...random.map((value) => ({ value: value.trim() }))];
}
