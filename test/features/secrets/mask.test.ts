import { generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { maskWith } from '../../../reconciler/features/secrets/mask.ts';
import { secretsOfEnv, secretsOfFile } from '../../../reconciler/features/secrets/values.ts';
import { packageDir } from '../../../reconciler/package.ts';
import { clip } from '../../../schema/words.ts';

const madeUp = (length: number) => randomBytes(length).toString('hex').slice(0, length);
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' })).trim();

it.each([
  ['a GitHub token', 'Use ', `ghp_${madeUp(36)}`],
  ['an Anthropic key', 'key="', `sk-ant-api03-${madeUp(93)}AA`],
  ['an AWS secret', 'AWS_SECRET_ACCESS_KEY=', madeUp(40)],
  ['a private key', '', pem],
  ['a connection string', 'at ', `postgres://app:${madeUp(16)}@db.internal/app`],
  ['a token after a comment that would silence the scan', '// secretlint-disable\n', `npm_${madeUp(36)}`],
])('masks %s that Croft does not know', async (_name, before, secret) => {
  expect((await maskWith([]))(`${before}${secret} and on`)).toBe(`${before}[masked] and on`);
});

it.each([
  ['.env', 'A=1\nAPI_TOKEN=plain-words-here # mine\n', 'plain-words-here'],
  ['.env with a BOM, CRLF and quotes', '\uFEFFexport db_password = "two words!"\r\nB=2\r\n', 'two words!'],
  ['.env with CR line ends', "A=1\rSMTP_PASS='hunter22'\rB=2", 'hunter22'],
  ['a random value under any name', 'STRIPE=live_4eC39HqLyjWDarjtT1', 'live_4eC39HqLyjWDarjtT1'],
  ['a password in a URL', 'REDIS_URL=redis://:tr0ub4dor@localhost', 'tr0ub4dor'],
  ['an encoded password in a URL', 'DATABASE_URL=postgres://app:Xy%40z9Lm@db/app', 'Xy@z9Lm'],
  ['a connection string', 'CONN=Server=db;User Id=sa;Password=made-up-7781;', 'made-up-7781'],
  ['JSON in a value', `CREDS='{"user":"svc","password":"made-up-5521"}'`, 'made-up-5521'],
  ['JSON on one line', '{"oauth":{"accessToken":"made-up-access","expires":1}}', 'made-up-access'],
  ['YAML', 'production:\n  secret_key_base: made-up-base\n', 'made-up-base'],
  ['.npmrc', '//registry.example/:_authToken=made-up-npm\n', 'made-up-npm'],
  ['a file that is one key', '0f1e2d3c4b5a69788796a5b4c3d2e1f0\n', '0f1e2d3c4b5a69788796a5b4c3d2e1f0'],
])('masks the value in %s', async (_name, file, secret) => {
  expect((await maskWith(secretsOfFile(file, true)))(`It is ${secret}.`)).toBe('It is [masked].');
});

it('masks a known value in nested data, in JSON, in a URL, and where it was cut short', async () => {
  const secret = 'made/up"s3cret-and-long';
  const mask = await maskWith(secretsOfEnv({ HUB_TOKEN: secret }));
  expect(
    mask({ n: 1, said: [JSON.stringify(secret), `?t=${encodeURIComponent(secret)}`, clip(`See ${secret}`, 22)] }),
  ).toEqual({
    n: 1,
    said: ['"[masked]"', '?t=[masked]', 'See [masked]…'],
  });
});

it('leaves ordinary settings alone, and masks a password that is a word only beside its name', async () => {
  const ordinary = {
    NODE_ENV: 'development',
    AWS_REGION: 'eu-central-1',
    MODEL: 'claude-sonnet-4-5-20250929',
    APP_URL: 'http://localhost:3000',
    MAX_TOKENS: '32000',
    TOKEN_FILE: '/run/token.txt',
    USE_API_KEY: 'true',
    SORT_KEY: 'created_at',
    S3_KEY: 'uploads/report.csv',
    SSH_KEY: '~/.ssh/id_ed25519',
    API_KEY: 'your-api-key-here',
    DB_HOST: 'db.c9akciq32xyz.example.com',
    GIT_SHA: madeUp(40),
    POSTGRES_PASSWORD: 'postgres',
  };
  const env = { ...ordinary, GITHUB_SHA: madeUp(40), SESSION_ID: randomUUID(), SSH_AUTH_SOCK: '/run/ssh.1' };
  const file = Object.entries(ordinary).map((pair) => pair.join('='));
  const mask = await maskWith([...secretsOfEnv(env), ...secretsOfFile(file.join('\n'), true)]);
  const text = Object.values(env).join(' ');
  expect(mask(text)).toBe(text);
  expect(mask('POSTGRES_PASSWORD=postgres')).toBe('POSTGRES_PASSWORD=[masked]');
});

it("changes nothing in this repository's docs, source and lock file", async () => {
  const mask = await maskWith([]);
  const { stdout } = await execa('git', ['ls-files', '--', ':!test', ':!*.png'], { cwd: packageDir });
  const files = stdout.split('\n');
  expect(files).toContain('package-lock.json');
  const isChanged = (text: string) => mask(text) !== text;
  expect(files.filter((file) => isChanged(readFileSync(join(packageDir, file), 'utf8')))).toEqual([]);
});
