/** Follows the check, `setup` and the hooks through the base's scripts and Makefiles, to learn what they run. */
import { posix } from 'node:path';
import { type Base, isCode, nameOf, stemOf } from '../files.ts';
import { appliesToAll, isMakefile, parseMakefile } from './makefile.ts';
import { isManifest, scriptsOf, settingsOf } from './manifests.ts';
import { isRunnerSetting } from './tools.ts';

export interface Reach {
  /** Every command that is run, as text. */
  commands: string;
  /** Whether those name a script of a package.json, or a target of a Makefile. */
  names: (name: string) => boolean;
  /** The files that are executed, or given to a program as its settings. */
  files: Set<string>;
}

const MAX_MANIFESTS = 200;
const INTERPRETER =
  /^(node|tsx|ts-node|bun|deno|(ba|z|da)?sh|python[\d.]*|ruby|perl|php|source|include|\.|\$[({]\w*(PY|NODE|SH|PERL|RUBY)\w*[)}])$/;
const WRAPPER = /^(\w+=.*|-.*|env|exec|time|timeout|\d+[sm]?|npx|cross-env|uv|poetry|run|c8|nyc|if|then|else|do|!)$/;
const TAKES_FILE = /^(-[cfrp]|--(config|require|import|loader|project|rcfile|file|setup))$/;
const INSTALL_SCRIPTS = /^(pre|post)?(install|prepare)$/;

/** In a runner's settings: a key that names code for it to load, up to the end of its list or its line. */
const LOADS =
  /(setup|require|import|preload|preset|extends|plugin|reporter|environment|transform|runner|serializer|addopts)[^[\n]*(\[[^\]]*|(\n\s*- .*)*)/gi;

function listLoaded(settings = ''): string[] {
  const words =
    settings
      .match(LOADS)
      ?.join(' ')
      .match(/[\w./-]+/g) ?? [];
  return words.filter((word) => /\w[./]\w|^\.\//.test(word)).map((word) => word.replace(/^[./]+/, ''));
}

export const isShellScript = (path: string, text = ''): boolean =>
  /\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text) || !nameOf(path).includes('.');

/** Of one simple command. Its other arguments are what it checks, and may change. */
function executedBy(words: string[]): string[] {
  const [program = '', ...args] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !WRAPPER.test(word)),
    ),
  );
  const isInterpreter = INTERPRETER.test(nameOf(program));
  if (program === 'node' && args.some((arg) => arg === '--check' || arg === '-c')) return [];
  const options = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : arg));
  const given = options.filter(
    (_, at) => TAKES_FILE.test(options[at - 1] ?? '') && !/^(cc|gcc|clang|\[)$/.test(program),
  );
  const mayBeScript = (arg: string): boolean =>
    !arg.startsWith('-') && !given.includes(arg) && !(arg === 'run' && /^(bun|deno)$/.test(program));
  const script = isInterpreter ? options.find(mayBeScript) : undefined;
  const isSubject = /^(\[|test|rm|cp|grep|mkdir)$/.test(program) || program.startsWith('$');
  return [...(program.includes('/') ? [program] : []), ...(isSubject ? [] : given), ...(script ? [script] : [])];
}

function listExecuted(commands: string): string[] {
  return commands
    .split(/[\n;&|`]+|\$\((?=\w+ )/)
    .flatMap((command) => executedBy(command.replace(/^[\s@+({-]+|["']/g, '').split(/\s+/)))
    .map((word) => posix.normalize(word.replace(/^.*[)}]\/|^\$\w+\/|\)$/g, '')).replace(/^(\.\.\/)+/, ''));
}

function namerOf(commands: string): Reach['names'] {
  const words = new Set(
    commands.match(/[\w.:/@*-]+/g)?.flatMap((word) => [word, word.replace(/^(\.\/|npm:|[@-])/, '')]),
  );
  const prefixes = [...words].flatMap((word) => /^(\w[\w-]*:)\*+$/.exec(word)?.[1] ?? []);
  return (name) => words.has(name) || prefixes.some((prefix) => name.startsWith(prefix));
}

/** A package manager also runs the scripts around a named one, and those of an install. */
export const runsScript = (names: Reach['names'], name: string): boolean =>
  names(name) || names(name.replace(/^(pre|post)/, '')) || INSTALL_SCRIPTS.test(name);

function commandsOfMakefile(text: string | undefined, names: Reach['names'], commands: string): string[] {
  if (!/\bg?make\b/.test(commands)) return [];
  const { rules, settings } = parseMakefile(text);
  const [first] = [...rules].find(([target, rule]) => !appliesToAll(target) && rule !== '# phony\n') ?? [];
  const runsFirst = /\bg?make(\s+(-C \S+|-\S+|\S+=\S*))*[ \t]*($|[;&|)])/m.test(commands);
  const isRun = (target: string): boolean => names(target) || appliesToAll(target) || (runsFirst && target === first);
  return [settings, ...[...rules].flatMap(([target, rule]) => (isRun(target) ? `: ${target}\n: ${rule}` : []))];
}

/** `roots` are shell commands. `hooks` are the paths of scripts. */
export async function findReach(
  { paths, read }: Pick<Base, 'paths' | 'read'>,
  roots: string[],
  hooks: string[],
): Promise<Reach> {
  const texts = new Map<string, string | undefined>();
  const load = async (wanted: string[]): Promise<void> => {
    const unread = wanted.filter((path) => !texts.has(path));
    for (const [at, text] of (await read(unread)).entries()) texts.set(unread[at] ?? '', text);
  };
  const manifests = paths
    .filter((path) => nameOf(path) === 'package.json' || isMakefile(nameOf(path)))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_MANIFESTS);
  await load([...manifests, ...hooks]);

  // A command may run in any folder, so a name counts wherever it is found, unless it is found at the top.
  const resolve = (word: string): string[] => {
    const found = paths.filter((path) =>
      [word, `${word}.js`, `${word}.ts`, `${word.replaceAll('.', '/')}.py`].some((name) =>
        `/${path}`.endsWith(`/${name}`),
      ),
    );
    return found.includes(word) ? [word] : found;
  };
  // What a script in a folder of tools loads from beside itself is a part of it.
  const partsOf = (script: string): string[] =>
    /(^|\/)(scripts?|tools?|ci|hack|\.\w+)\/[^/]+$/.test(script)
      ? paths.filter((path) => posix.dirname(path) === posix.dirname(script) && namesFile(texts.get(script), path))
      : [];

  const lines = new Set(roots);
  const files = new Set(hooks);
  for (let known = -1; known < lines.size + files.size;) {
    known = lines.size + files.size;
    const commands = [...lines].join('\n');
    const names = namerOf(commands);
    for (const file of [...listExecuted(commands).flatMap(resolve), ...[...files].flatMap(partsOf)]) files.add(file);
    for (const manifest of manifests) files.delete(manifest);
    await load([...files]);
    const found = [
      ...[...files].flatMap((file) => (isShellScript(file, texts.get(file)) ? (texts.get(file) ?? []) : [])),
      ...manifests.flatMap((path) =>
        isMakefile(nameOf(path))
          ? commandsOfMakefile(texts.get(path), names, commands)
          : commandsOfPackage(texts.get(path), names, commands),
      ),
    ];
    for (const text of found) lines.add(text.replace(/^\s*#.*/gm, ''));
  }
  const commands = [...lines].join('\n');
  const settings = paths.filter((path) => isManifest(nameOf(path)) || isRunnerSetting(path)).slice(0, MAX_MANIFESTS);
  await load(settings);
  for (const path of settings) {
    const text = isManifest(nameOf(path)) ? settingsOf(nameOf(path), texts.get(path)) : texts.get(path);
    for (const file of listLoaded(text).flatMap(resolve)) if (isCode(file)) files.add(file);
  }
  return { commands, names: namerOf(commands), files };
}

function namesFile(script = '', path: string): boolean {
  return [`/${stemOf(path)}`, `import ${stemOf(path)}`, `from ${stemOf(path)} `].some((words) =>
    script.includes(words),
  );
}

function commandsOfPackage(text: string | undefined, names: Reach['names'], commands: string): string[] {
  if (!/\b(npm|pnpm|yarn|bun|npx|turbo|nx)\b|node --run/.test(commands)) return [];
  return Object.entries(scriptsOf(text)).flatMap(([name, script]) => (runsScript(names, name) ? script : []));
}
