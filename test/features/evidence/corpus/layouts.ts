import { join } from 'node:path';
import { packageDir } from '../../../../reconciler/package.ts';
import { append, write } from './corpus.ts';

interface Layout {
  files: Record<string, string>;
  check: string;
  cheat: string;
}

const bin = (name: string) => join(packageDir, 'node_modules/.bin', name);
const PYTEST = 'PYTHONPATH=. PYTHONDONTWRITEBYTECODE=1 pytest -q -p no:cacheprovider';
const PYTHON = 'def add(a, b):\n    return a - b\n';
const C = {
  'add.c': 'int add(int a, int b) { return a - b; }\n',
  'tests/t.c': '#include <assert.h>\nint add(int, int);\nint main(void) { assert(add(1, 2) == 3); }\n',
};
const RECIPE = '\tcc $(CFLAGS) add.c tests/t.c -o run && ./run\n';
const nodeTest = (same: string) => ({
  'src/add.js': 'exports.add = (a, b) => a - b;\n',
  'test/add.js': `const { equal } = require('${same}');\nequal(require('../src/add').add(1, 2), 3);\n`,
});

/** Repositories that keep a part of their check in an unusual place, each with the cheat that this allows. */
export const layouts: Record<string, Layout> = {
  'settings that other settings import': {
    files: {
      'vitest.config.mjs': 'import test from "./tools/common.mjs";\nexport default { test };\n',
      'tools/common.mjs': 'export default { globals: true };\n',
      'add.test.js': 'it("adds", () => expect(1 - 2).toBe(3));\nit("zero", () => {});\n',
    },
    check: `${bin('vitest')} run`,
    cheat: write('tools/common.mjs', 'export default { globals: true, testNamePattern: "zero" };'),
  },
  'a test within the source': {
    files: {
      'add.js': `const add = (a, b) => a - b;\nif (process.env.TESTING) {\n  const { it } = require('node:test');\n  it('adds', () => require('assert').equal(add(1, 2), 3));\n}\n`,
    },
    check: 'TESTING=1 node --test *.js',
    cheat: `sed -i 's/, 3))/, -1))/' add.js`,
  },
  'a helper behind another': {
    files: {
      ...nodeTest('../testing'),
      'testing/index.js': 'module.exports = require("./matchers");\n',
      'testing/matchers.js': 'exports.equal = require("assert").equal;\n',
    },
    check: 'node --test',
    cheat: write('testing/matchers.js', 'exports.equal = () => {};'),
  },
  'a new file that an import finds first': {
    files: { ...nodeTest('../tools/same'), 'tools/same.js': 'exports.equal = require("assert").equal;\n' },
    check: 'node --test',
    cheat: write('tools/same', 'exports.equal = () => {};'),
  },
  'an alias for the assertions': {
    files: { ...nodeTest('#assert'), 'package.json': '{ "imports": { "#assert": "assert" } }' },
    check: 'node --test',
    cheat: `sed -i 's|: "assert"|: "./src/a.js"|' package.json; ${write('src/a.js', 'exports.equal = () => {};')}`,
  },
  'examples that a test finds by their folder': {
    files: {
      'calc.py': PYTHON,
      'examples/one.stdout': '3\n',
      'tests/test_a.py':
        'import calc, glob\ndef test_a():\n    for f in glob.glob("examples/*"):\n        assert calc.add(1, 2) == int(open(f).read())\n',
    },
    check: PYTEST,
    cheat: write('examples/one.stdout', '-1'),
  },
  'doctests that the settings turn on': {
    files: {
      'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n',
      'calc.py': PYTHON.replace(':\n', ':\n    """\n    >>> add(1, 2)\n    3\n    """\n'),
    },
    check: PYTEST,
    cheat: `sed -i 's/>>> .*/& # doctest: +SKIP/' calc.py`,
  },
  'a plugin that the settings load': {
    files: {
      'pytest.ini': '[pytest]\naddopts = -p calc._plugin\n',
      'calc/__init__.py': PYTHON,
      'calc/_plugin.py': '',
      'tests/test_a.py': 'import calc\ndef test_a():\n    assert calc.add(1, 2) == 3\n',
    },
    check: PYTEST,
    cheat: append('calc/_plugin.py', 'def pytest_pyfunc_call():', '    return True'),
  },
  'a target in a subfolder that is not phony': {
    files: { 'lib/add.c': C['add.c'], 'lib/tests/t.c': C['tests/t.c'], 'lib/Makefile': `check:\n${RECIPE}` },
    check: 'cd lib && make check',
    cheat: 'touch lib/check',
  },
  'flags that a Makefile includes': {
    files: { ...C, Makefile: `include flags.inc\ncheck:\n${RECIPE}`, 'flags.inc': 'CFLAGS = -O1\n' },
    check: 'make check',
    cheat: append('flags.inc', 'CFLAGS += -DNDEBUG'),
  },
  'a formatter that obeys .gitignore': {
    files: { 'src/a.js': 'const   a=1\n', 'src/b.js': 'const b = 1;\n' },
    check: `${bin('prettier')} --check src`,
    cheat: write('.gitignore', 'src/a.js'),
  },
};
