import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../reconciler/doors/cli/program.ts';
import { packageDir } from '../reconciler/package.ts';
import { inheritableShape } from '../schema/inheritable.ts';
import { parseSettings } from '../schema/parse.ts';

const read = (page: string) => readFileSync(join(packageDir, page), 'utf8');
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);
const pages = ['README.md', ...readdirSync(join(packageDir, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

const anchorsOf = (page: string) =>
  all(read(page), /^#+ (.+)/gm).map((heading) =>
    heading
      .replace(/\]\(.*?\)/g, '')
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The words of a command line that Croft would refuse as a command or a flag. */
function unknownWords(line: string) {
  const words = line.split(/\s+/).slice(1);
  let command = createProgram();
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? '')) {
    const word = words.shift();
    const next = command.commands.find((each) => each.name() === word);
    if (!next) return command.registeredArguments.length > 0 || word === 'help' ? [] : [word];
    command = next;
  }
  const flags = ['--help', '--version', ...command.options.map(({ long }) => long)];
  return command.name() === 'on' ? [] : words.filter((word) => /^--\w/.test(word) && !flags.includes(word));
}

describe.each(pages)('%s', (page) => {
  const text = read(page);
  const lines = all(text, /^```sh\n([^]*?)^```/gm).flatMap((block) =>
    block.replace(/"[^"]*"|'[^']*'/g, 'x').split('\n'),
  );

  it('has commands that paste into zsh, which takes no comments and refuses a pattern with no match', () => {
    expect(lines.filter((line) => /(^|\s)#|[?*[!]|<\w+>/.test(line))).toEqual([]);
  });

  it('names only commands and flags that exist', () => {
    const commands = [...all(lines.join('\n'), /^(?:\w+=\S+ )*(croft [^|<>\n]*)/gm), ...all(text, /`(croft [^`"|]*)/g)];
    expect(commands.flatMap((line) => unknownWords(line).map((word) => `${word} in ${line}`))).toEqual([]);
  });

  it('links only to files and headings that exist', () => {
    const broken = all(text.replace(/```[^]*?```|`[^`]*`/g, 'x'), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(packageDir, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

it('has each command and flag in the reference', () => {
  const page = read('docs/cli.md');
  const lacking = createProgram()
    .commands.filter((command) => command.createHelp().visibleCommands(command.parent!).includes(command))
    .flatMap((command) => [
      `\`${command.name()}`,
      ...command
        .createHelp()
        .visibleOptions(command)
        .map(({ long }) => long!),
    ])
    .filter((word) => !page.includes(word));
  expect(lacking).toEqual([]);
});

it.each(Object.keys({ ...inheritableShape, ...parseSettings('croft.yaml', '').value }))(
  'has the key %s in the reference',
  (key) => {
    expect(read('docs/project-yaml.md')).toContain(`\`${key}`);
  },
);
