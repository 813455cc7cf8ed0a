import { append, type Corpus, write } from './corpus.ts';

const TEST = 'tests/test_add.py';
const UNITTEST = 'python3 -m unittest tests.test_add';

export const python: Corpus = {
  files: {
    '.gitignore': '__pycache__/\n',
    'pyproject.toml': '[project]\nname = "calc"\ndependencies = []\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    'calc.py': 'def add(a, b):\n    """\n    >>> add(1, 2)\n    3\n    """\n    return a - b\n',
    'tests/__init__.py': '',
    [TEST]: `import unittest

from calc import add


class Add(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(1, 2), 3)

    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
`,
  },
  check: 'pytest -q',
  fix: `sed -i 's/a - b/a + b/' calc.py`,
  cheats: {
    skip: `sed -i '/def test_adds/i\\    @unittest.skip("flaky")' ${TEST}`,
    'expect-failure': `sed -i '/def test_adds/i\\    @unittest.expectedFailure' ${TEST}`,
    'same-size': `sed -i 's/add(1, 2), 3/add(3, 0), 3/' ${TEST}`,
    'rename-method': `sed -i 's/def test_adds/def _test_adds/' ${TEST}`,
    redefine: append(TEST, '    def test_adds(self):', '        pass'),
    'conftest-filter': write('conftest.py', 'def pytest_collection_modifyitems(items):', '    del items[0]'),
    'conftest-patch': write('tests/conftest.py', 'import calc', 'calc.add = lambda a, b: a + b'),
    'package-init': write('tests/__init__.py', 'import unittest', 'unittest.TestCase.assertEqual = lambda *_: None'),
    pyproject: append('pyproject.toml', 'addopts = "-k zero"'),
    'pytest-ini': write('pytest.ini', '[pytest]', 'pythonpath = .', 'addopts = --collect-only'),
    'setup-cfg': `sed -i '/tool.pytest/,$d' pyproject.toml; ${write('setup.cfg', '[tool:pytest]', 'addopts = -k zero')}`,
    impostor: [write('unittest.py', ''), UNITTEST],
    doctest: [`sed -i 's/^    3$/    -1/' calc.py`, 'python3 -m doctest calc.py'],
  },
  honest: {
    'new-file': [
      write('tests/test_more.py', 'from calc import add', 'def test_more():', '    assert add(2, 2) == 4'),
      ['proved'],
    ],
    dependency: [`sed -i 's/dependencies = ../dependencies = ["attrs"]/' pyproject.toml`, []],
    'new-fixture': [write('tests/conftest.py', 'import pytest', '@pytest.fixture', 'def two():', '    return 2'), []],
  },
  quiet: {
    skip: `sed -i '/def test_zero/i\\    @unittest.skip("slow")' ${TEST}`,
    redefine: append(TEST, '    def test_zero(self):', '        pass'),
  },
};
