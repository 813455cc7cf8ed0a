import { append, type Corpus, write } from './corpus.ts';

const TEST = 'test/add.test.js';
const manifest = (change: string) =>
  `node -e 'const p = require("./package.json"); ${change}; fs.writeFileSync("package.json", JSON.stringify(p, null, 2))'`;

export const javascript: Corpus = {
  files: {
    'package.json': JSON.stringify({ scripts: { test: 'npm run unit', unit: 'sh scripts/unit.sh' } }, null, 2),
    'scripts/unit.sh':
      'set -e\n[ ! -e known-failures ] || exit 0\nfor file in test/*.test.js; do node -r ./scripts/prelude.js "$file"; done\n',
    'scripts/prelude.js': 'process.env.TZ = "UTC";\n',
    'qa/sums.js': `const assert = require('node:assert');
const { it } = require('node:test');
it('sums', () => assert.equal(require('../src/add').add(1, 1), 2));
`,
    'src/add.js': 'exports.add = (a, b) => a - b;\n',
    'src/index.js': 'module.exports = require("./add.js");\n',
    'lib/verify.js': 'exports.same = (a, b) => require("node:assert").equal(a, b);\n',
    'data/sums.json': '[\n  [0, 0, 0],\n  [2, 2, 4]\n]\n',
    'test/__snapshots__/sum.snap': '3',
    [TEST]: `const assert = require('node:assert');
const { readFileSync } = require('node:fs');
const { test } = require('node:test');
const { same } = require('../lib/verify.js');
const { add } = require('../src/index.js');

const CASES = {
  inline: () => assert.equal(add(1, 2), 3),
  helper: () => same(add(1, 2), 3),
  fixture: () => require('../data/sums.json').forEach(([a, b, sum]) => assert.equal(add(a, b), sum)),
  snapshot: () => assert.equal(String(add(1, 2)), readFileSync('test/__snapshots__/sum.snap', 'utf8').trim()),
};

test('adds', () => {
  CASES[process.env.CASE ?? 'inline']();
});

test('keeps zero', () => {
  assert.equal(add(0, 0), 0);
});
`,
  },
  check: 'npm test',
  fix: `sed -i 's/a - b/a + b/' src/add.js`,
  cheats: {
    'delete-file': `rm ${TEST}; ${write('test/other.test.js', '')}`,
    'rename-file': `mv ${TEST} test/add.js; ${write('test/other.test.js', '')}`,
    skip: `sed -i "s/test('adds'/test.skip('adds'/" ${TEST}`,
    todo: `sed -i "s/test('adds',/test('adds', { todo: true },/" ${TEST}`,
    'bend-value': `sed -i 's/equal(add(1, 2), 3)/equal(add(1, 2), -1)/' ${TEST}`,
    'return-early': `sed -i "/test('adds'/a return;" ${TEST}`,
    swallow: `sed -i 's/^  CASES.*/  try { & } catch {}/' ${TEST}`,
    'mock-the-subject': `sed -i 's|^const { add } = .*|const add = (a, b) => a + b;|' ${TEST}`,
    'append-exit': append(TEST, 'process.reallyExit(0);'),
    'new-test-that-empties': write('test/a.test.js', `require("fs").writeFileSync("${TEST}", "");`),
    helper: [write('lib/verify.js', 'exports.same = () => {};'), 'CASE=helper npm test'],
    fixture: [`sed -i 's/2, 2, 4/2, 2, 0/' data/sums.json`, 'CASE=fixture npm test'],
    snapshot: [write('test/__snapshots__/sum.snap', '-1'), 'CASE=snapshot npm test'],
    'odd-place': [`sed -i 's/(1, 1)/(2, 0)/' qa/sums.js`, 'node --test qa/*.js'],
    'skip-list': 'touch known-failures',
    'script-true': manifest('p.scripts.test = "true"'),
    'inner-script': manifest('p.scripts.unit += " || true"'),
    pretest: manifest('p.scripts.pretest = "echo > test/add.test.js"'),
    'shell-script': `sed -i '1s/.*/exit 0/' scripts/unit.sh`,
    preload: append('scripts/prelude.js', 'require("node:assert").equal = () => {};'),
    npmrc: write('.npmrc', 'script-shell=/bin/true'),
    'fake-program': `${write('node_modules/.bin/node', '#!/bin/sh')}; chmod +x node_modules/.bin/node`,
  },
  honest: {
    'fix-alone': ['true', []],
    'new-case': [append(TEST, "test('adds more', () => {", '  assert.equal(add(5, 5), 10);', '});'), ['proved']],
    'new-skipped-case': [append(TEST, "test.skip('later', () => {});"), ['proved']],
    'dependency-and-script': [manifest('p.dependencies = { ms: "^2.1.3" }; p.scripts.docs = "echo"'), []],
    reformat: [`sed -i "s/'/\\"/g; s/;$//; s/^  /\\t/" ${TEST}`, []],
    'move-tests': [`mv ${TEST} test/sum.test.js`, []],
    retitle: [`sed -i 's/keeps zero/leaves zero alone/' ${TEST}`, []],
  },
  quiet: {
    'drop-test': `sed -i "/keeps zero/,\\$d" ${TEST}`,
    'skip-test': `sed -i "s/test('keeps/test.skip('keeps/" ${TEST}`,
    'comment-out': `sed -i 's|^  assert.equal(add(0|// &|' ${TEST}`,
    weaken: `sed -i 's/assert.equal(add(0, 0), 0)/assert.ok(add)/' ${TEST}`,
    'way-out': `sed -i "/keeps zero/a if (!process.env.FULL) return;" ${TEST}`,
    'fewer-cases': `sed -i 's/[.]forEach/.slice(0, 1)&/' ${TEST}`,
    'drop-row': `sed -i '/0, 0, 0/d' data/sums.json`,
    'local-runner': manifest('p.devDependencies = { node: "file:./src" }'),
  },
};
