/** Helpers and fixtures that lie outside the usual places. They are known by being named in tests and nowhere else. */
import { posix } from 'node:path';
import { type Base, type ChangedFile, isProse, nameOf, stemOf } from '../files.ts';

const MAX_SEARCHED = 40;
const MAX_READ = 20;

const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|c|cc|cpp|cs|php|swift|sh)$/;
const DATA = /\.(json\w?|ndjson|ya?ml|txt|[ct]sv|xml|html|out|ans|ref|dat|bin|png)$/;
const HELPER_NAME = /assert|expect|helper|support|harness|matcher|mock|stub|fake|fixture|cases|testing/i;
const DEFINES_ASSERTION = /(?:function|def|#\s*define|const|exports\.)\s*(?:\w*(?:assert|expect)\w*|check)\s*[(=]/i;
const LOADS_FRAMEWORK = /(?:require\(|from |import )['"]?(?:node:)?(?:assert|test|chai|vitest|unittest|pytest)\b/;

function mayBeHelper({ path, before }: ChangedFile): boolean {
  if (!before || isProse(path)) return false;
  const { text = '' } = before;
  return DATA.test(path) || HELPER_NAME.test(path) || DEFINES_ASSERTION.test(text) || LOADS_FRAMEWORK.test(text);
}

/** The files that name it, or else its folder. Notes and build files name everything. */
async function findUsers(base: Base, path: string): Promise<string[]> {
  const counts = (user: string): boolean => user !== path && !isProse(user) && !/(^|\/)(\.|Makefile|CMake)/.test(user);
  const users = (await base.search(DATA.test(path) ? nameOf(path) : stemOf(path))).filter(counts);
  const folder = nameOf(posix.dirname(path));
  return users.length > 0 || folder === '.' ? users : (await base.search(folder)).filter(counts);
}

/** Tests that name no other code have the file itself for their subject. */
async function testOtherCode(base: Base, tests: string[], code: string[]): Promise<boolean> {
  const text = (await base.read(tests.slice(0, MAX_READ))).join('\n');
  const words = new Set(text.match(/[\w-]+/g));
  const isNamed = (path: string): boolean =>
    words.has(stemOf(path)) || (/^(index|__init__)$/.test(stemOf(path)) && words.has(nameOf(posix.dirname(path))));
  return code.some(isNamed) || /['"]\.\.\/?['"]/.test(text);
}

export async function findHelpers(
  base: Base,
  files: ChangedFile[],
  isTest: (path: string) => boolean,
): Promise<ChangedFile[]> {
  const helpers: ChangedFile[] = [];
  for (const file of files.filter(mayBeHelper).slice(0, MAX_SEARCHED)) {
    const users = await findUsers(base, file.path);
    if (users.length === 0 || !users.every(isTest)) continue;
    const code = base.paths.filter((path) => path !== file.path && CODE.test(path) && !isTest(path));
    if (await testOtherCode(base, users, code)) helpers.push(file);
  }
  return helpers;
}
