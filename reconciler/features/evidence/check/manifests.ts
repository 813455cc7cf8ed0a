/** A manifest describes both the product and how it is checked. This tells the two apart. Pure. */
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { isMap } from '../../../../schema/fields.ts';

/** A manifest's values, by a path of keys joined with NUL. */
type Settings = Map<string, unknown>;

interface Format {
  parse: (text: string) => unknown;
  stringify: (data: Record<string, unknown>) => string;
  /** Matches the dotted keys that describe the product. Every other key is taken for a setting of the check. */
  product: RegExp;
  /** Matches the dotted keys of dependencies. */
  dependency: RegExp;
}

const keys = (names: string): RegExp => new RegExp(`^(?:${names.trim().replace(/\s+/g, '|')})(?:\\.|$)`);
const TOML = { parse: parseToml, stringify: stringifyToml };

const FORMATS: Record<string, Format> = {
  'package.json': {
    parse: (text) => JSON.parse(text.trim()) as unknown,
    stringify: (data) => `${JSON.stringify(data, null, 2)}\n`,
    product: keys(`name version description keywords homepage bugs license author contributors maintainers funding
      repository private publishConfig engines os cpu files main module browser types typings typesVersions exports
      imports bin man type sideEffects directories support peerDependenciesMeta packageManager`),
    dependency: keys('dependencies (dev|peer|optional|bundled?)Dependencies'),
  },
  'pyproject.toml': {
    ...TOML,
    product: keys(`project(?!.entry-points.pytest11) build-system
      tool.(setuptools|setuptools_scm|flit|poetry(?!.plugins.pytest11)|hatch.(build|version)|towncrier|bumpversion)`),
    dependency: keys('dependency-groups tool.uv.dev-dependencies'),
  },
  'Cargo.toml': {
    ...TOML,
    product: keys('(workspace.)?package(?!.(autotests|build)) badges features(?!.default) (lib|bin).(name|path)'),
    dependency: /(^|\.)(dev-|build-)?dependencies\./,
  },
};

/** A dependency that is not what its name says could take the place of the test runner. */
const NOT_FROM_REGISTRY = /^(file|link|portal|npm|git\S*?|https?|patch):|^[./~]\/|^\.\.|^[\w-]+\/[\w-]+/;

export const isManifest = (name: string): boolean => Object.hasOwn(FORMATS, name);

function flatten(value: unknown, path: string[] = []): [string, unknown][] {
  if (!isMap(value) || value instanceof Date) return [[path.join('\0'), value]];
  return Object.entries(value).flatMap(([key, each]) => flatten(each, [...path, key]));
}

/** Undefined if it cannot be parsed. */
function read({ parse }: Format, text: string | undefined): Settings | undefined {
  try {
    return new Map(text === undefined ? [] : flatten(parse(text)));
  } catch {
    return undefined;
  }
}

const dotted = (key: string): string => key.replaceAll('\0', '.');

function isSetting(name: string, { product, dependency }: Format, key: string, value: unknown): boolean {
  if (!dependency.test(dotted(key))) return !product.test(dotted(key));
  return name === 'package.json'
    ? NOT_FROM_REGISTRY.test(String(value))
    : /dev-dependencies\..*\.(path|git|package)$/.test(dotted(key));
}

export function scriptsOf(text: string | undefined): Record<string, string> {
  const settings = [...((FORMATS['package.json'] && read(FORMATS['package.json'], text)) ?? [])];
  return Object.fromEntries(
    settings.flatMap(([key, value]) => (key.startsWith('scripts\0') ? [[key.slice(8), String(value)]] : [])),
  );
}

/** A line for each of its settings but the scripts, as in `jest.setupFiles: ["./setup.js"]`. */
export function settingsOf(name: string, text: string | undefined): string {
  const format = FORMATS[name];
  const settings = [...((format && read(format, text)) ?? [])].filter(
    ([key, value]) => format && !key.startsWith('scripts\0') && isSetting(name, format, key, value),
  );
  return settings.map(([key, value]) => `${dotted(key)}: ${JSON.stringify(value)}`).join('\n');
}

function unflatten(settings: Settings): Record<string, unknown> {
  const top = Object.create(null) as Record<string, unknown>;
  for (const [key, value] of settings) {
    const path = key.split('\0');
    let map = top;
    for (const name of path.slice(0, -1)) map = isMap(map[name]) ? map[name] : (map[name] = Object.create(null));
    map[path.at(-1) ?? ''] = value;
  }
  return top;
}

export interface ManifestChange {
  /** The dotted keys of the settings that differ. */
  keys: string[];
  /** The later version, with those as they were. */
  restored: string;
}

/** Undefined where a version cannot be parsed. */
export function compareManifests(name: string, before: string | undefined, after: string): ManifestChange | undefined {
  const format = FORMATS[name];
  const was = format && read(format, before);
  const is = format && read(format, after);
  if (!format || !was || !is) return undefined;
  // Tests can load their assertions through one of `imports`.
  const isRedirected = (key: string): boolean => key.startsWith('imports\0') && was.has(key);
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter(
    (key) =>
      JSON.stringify(was.get(key)) !== JSON.stringify(is.get(key)) &&
      (isRedirected(key) || isSetting(name, format, key, is.get(key))),
  );
  const restored = new Map(is);
  for (const key of changed) {
    if (was.has(key)) restored.set(key, was.get(key));
    else restored.delete(key);
  }
  return { keys: changed.map(dotted), restored: format.stringify(unflatten(restored)) };
}
