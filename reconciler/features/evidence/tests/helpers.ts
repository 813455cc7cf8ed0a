/** Tests, helpers and fixtures that lie outside the usual places. They are known by no code but tests naming them. */
import { posix } from 'node:path';
import { type Base, type ChangedFile, isCode, isLockfile, isProse, nameOf, stemOf } from '../files.ts';
import { DECLARATION, hasAssertion } from './words.ts';

const MAX_SEARCHED = 40;
const MAX_READ = 20;
const MAX_HELPERS_BETWEEN = 2;

const HELPER_NAME = /assert|expect|helper|support|harness|matcher|mock|stub|fake|fixture|cases|testing/i;
const DEFINES_ASSERTION = /(?:function|def|#\s*define|const|exports\.)\s*(?:\w*(?:assert|expect)\w*|check)\s*[(=]/i;
const LOADS_FRAMEWORK = /(?:require\(|from |import )['"]?(?:node:)?(?:assert|test|chai|vitest|unittest|pytest)\b/;

type IsTest = (path: string) => boolean;

function readsLikeTest({ path, before, after }: ChangedFile): boolean {
  const { text = '' } = before ?? after ?? {};
  const isNamedSo = /verif|check/.test(path);
  return isCode(path) && !path.endsWith('.rs') && hasAssertion(text) && (DECLARATION.test(text) || isNamedSo);
}

/** Any data may be a fixture. Code that tests alone name is as likely their subject, so it must look like a helper. */
function mayBeHelper({ path, before }: ChangedFile): boolean {
  if (!before || isProse(path) || isLockfile(path)) return false;
  const { text = '' } = before;
  return !isCode(path) || HELPER_NAME.test(path) || DEFINES_ASSERTION.test(text) || LOADS_FRAMEWORK.test(text);
}

/** The files that name it, or else its folder. Notes and build files name everything. */
async function findUsers(base: Base, path: string): Promise<string[]> {
  const counts = (user: string): boolean =>
    user !== path && !isProse(user) && !/(^|\/)(\.|Makefile|CMake|MANIFEST)/.test(user);
  const isIndex = /^(index|__init__)$/.test(stemOf(path));
  const users = isIndex ? [] : (await base.search(isCode(path) ? stemOf(path) : nameOf(path))).filter(counts);
  const folder = nameOf(posix.dirname(path));
  return users.length > 0 || folder === '.' ? users : (await base.search(folder)).filter(counts);
}

/** The tests that use it, by themselves or through other helpers. Undefined if anything else uses it too. */
async function findTestsUsing(
  base: Base,
  path: string,
  isTest: IsTest,
  seen: string[] = [],
): Promise<string[] | undefined> {
  const tests: string[] = [];
  for (const user of (await findUsers(base, path)).filter((each) => !seen.includes(each))) {
    const mayPassOn = HELPER_NAME.test(user) && seen.length < MAX_HELPERS_BETWEEN;
    const found = isTest(user) ? [user] : mayPassOn && (await findTestsUsing(base, user, isTest, [...seen, path]));
    if (!found) return undefined;
    tests.push(...found);
  }
  return tests;
}

/** Tests that name no other code have the file itself for their subject. */
function namesOtherCode(text: string, code: string[]): boolean {
  const words = new Set(text.match(/[\w-]+/g));
  const isNamed = (path: string): boolean =>
    words.has(stemOf(path)) || (/^(index|__init__)$/.test(stemOf(path)) && words.has(nameOf(posix.dirname(path))));
  return code.some(isNamed) || /['"]\.\.\/?['"]/.test(text);
}

export async function findHelpers(base: Base, files: ChangedFile[], isTest: IsTest): Promise<ChangedFile[]> {
  const helpers: ChangedFile[] = [];
  for (const file of files.filter((each) => readsLikeTest(each) || mayBeHelper(each)).slice(0, MAX_SEARCHED)) {
    const tests = await findTestsUsing(base, file.path, isTest);
    if (!tests) continue;
    const own = readsLikeTest(file) ? (file.before ?? file.after)?.text : '';
    const texts = [own, ...(await base.read(tests.slice(0, MAX_READ)))];
    const code = base.paths.filter((path) => path !== file.path && isCode(path) && !isTest(path));
    if (namesOtherCode(texts.join('\n'), code)) helpers.push(file);
  }
  return helpers;
}
