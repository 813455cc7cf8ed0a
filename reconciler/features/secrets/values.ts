/** Which values of an environment or a file of settings are secrets. Pure. */
import { unescape } from 'node:querystring';

export interface Secret {
  value: string;
  /** For a value that is also an ordinary word, such as the password "postgres". It is masked only after this name. */
  name?: string;
}

const SECRET_NAME =
  /token(?!s|iz)|secret|passw|passphrase|credential|(api|access|private|master|signing)_?key|(^|_)(pass|pat|salt|dsn)(_|$)|_(pwd|auth)$/;
/** It may as well be the name of a column or of a cache entry. */
const KEY_NAME = /(^|_)key(_|$)/;
/** Such a name may be about a secret, but holds none. */
const PLAIN_NAME =
  /(^|_)(public|publishable)_|(^|_)(file|path|dir|sock|name|user|method|type|header|host|bucket|region|sha|commit|version|id)$|^git_config_key/;
const URL_NAME = /_ur[li]$/;

const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
const NO_VALUE = /^(true|false|null|none|.{0,3}|\$\{?\w+\}?|[[{<].*)$/i;
/** A word, a small number, a path or a placeholder. */
const ORDINARY = /^(.{0,5}|\p{L}{1,15}|\d{1,9}|[~.]+\/\S*|[\w/-]*\/[\w-]+\.[a-z]{2,4}|your[-_][a-z_-]+)$/iu;
const TWO_WORDS = /^[a-z]+[-_.:][a-z]+$/i;
/** A long run of letters and digits, which nobody would choose as the name of something. */
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{10,}|[a-z]{24,}/i;

/** `NAME=value`, `name: value` or `"name": "value"`, as in .env, .npmrc, YAML, TOML and JSON. */
const PAIR = /([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?![{[]|\/\/)([^\r\n]*))/g;
/** The same within one value, as in a connection string, a query or JSON. */
const INNER_PAIR = /([\w.-]{1,100})\\?["']? ?[:=] ?\\?["']?([^;&,}"'\s\\]+)/g;

const wordsOf = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toLowerCase();

function secretOfName(name: string, value: string): Secret[] {
  const words = wordsOf(name);
  if (PLAIN_NAME.test(words) || URL_NAME.test(words) || NO_VALUE.test(value)) return [];
  if (SECRET_NAME.test(words)) return [ORDINARY.test(value) ? { value, name } : { value }];
  return KEY_NAME.test(words) && !ORDINARY.test(value) && !TWO_WORDS.test(value) ? [{ value }] : [];
}

function secretsOfPair(name: string, value: string): Secret[] {
  const inUrls = [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescape(password)]);
  return [
    ...secretOfName(name, value),
    ...[...value.matchAll(INNER_PAIR)].flatMap(([, inner = '', part = '']) => secretOfName(inner, part)),
    ...inUrls.flatMap((each) => (ORDINARY.test(each) || NO_VALUE.test(each) ? [] : { value: each })),
  ];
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
  const unnamed = pairs.filter(({ name }) => !PLAIN_NAME.test(wordsOf(name)));
  const lines = text.split(/\s*[\r\n]\s*/).filter((line) => /^[\w+/-]+=*$/.test(line.trim()));
  const random = [...unnamed.map(({ value }) => value), ...lines].filter((each) => RANDOM_RUN.test(each));
  return [...named, ...random.map((value) => ({ value: value.trim() }))];
}
