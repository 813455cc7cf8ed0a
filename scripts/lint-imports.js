// A rule for oxlint that holds each import to the map in docs/architecture.md.
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const top = fileURLToPath(new URL('..', import.meta.url));

/** Each may import only those before it. */
const LAYERS = ['schema', 'adapters', 'croft', 'loop', 'features', 'doors', 'site'];

/** Each may import only those before it, so they form no circle. */
const FEATURES = [
  'secrets',
  'machines',
  'commits',
  'chats',
  'trash',
  'identity',
  'moves',
  'claims',
  'backup',
  'worktrees',
  'usage',
  'limits',
  'runs',
  'agents',
  'engines',
  'requests',
  'browse',
  'notes',
  'checks',
  'evidence',
  'landing',
  'tasks',
  'peers',
  'handover',
  'triggers',
  'projects',
  'forget',
  'search',
  'imports',
  'doctor',
  'status',
];

/** These must work with any engine, so they may not import the Claude adapter, not even for a type. */
const ENGINE_NEUTRAL = ['chats', 'usage', 'limits', 'requests', 'checks', 'evidence', 'landing', 'tasks'];

function placeOf(file) {
  const [first, ...rest] = file.split('/');
  if (first !== 'reconciler') return { layer: first };
  if (file === 'reconciler/package.ts') return { layer: 'adapters' };
  const [layer, unit, ...inside] = rest;
  return { layer: layer.replace(/\.ts$/, ''), unit, isIndex: inside.join('/') === 'index.ts' };
}

function isEngineNeutral({ layer, unit }) {
  return layer === 'adapters' || (layer === 'features' && ENGINE_NEUTRAL.includes(unit));
}

/** Why `file` may not import `specifier`, if it may not. `file` is a path from the top of the repository. */
export function judgeImport(file, specifier, isType) {
  const from = placeOf(file);
  if (!LAYERS.includes(from.layer)) return undefined;
  if (from.layer === 'schema' && specifier.startsWith('node:')) return 'schema/ is pure.';
  if (!specifier.startsWith('.')) return undefined;
  const to = placeOf(join(dirname(file), specifier));
  if (!LAYERS.includes(to.layer) || LAYERS.indexOf(to.layer) > LAYERS.indexOf(from.layer))
    return `${from.layer} may not import ${to.layer}.`;
  const isPure = isType || ['site', 'schema'].includes(to.layer) || specifier.endsWith('/pages/routes.ts');
  if (from.layer === 'site' && !isPure)
    return 'The site is built apart. Of reconciler/ it takes only types and addresses.';
  if (to.layer === 'features' && !FEATURES.includes(to.unit))
    return `Give ${to.unit} its place in scripts/lint-imports.js.`;
  if (to.layer === from.layer && to.unit === from.unit) return undefined;
  if (to.layer === 'adapters' && to.unit === 'claude' && isEngineNeutral(from))
    return `${from.unit} must work with any engine, so it may not import the Claude adapter.`;
  if (
    to.layer === 'features' &&
    to.unit === 'agents' &&
    ['tasks', 'requests'].includes(from.unit) &&
    from.layer === 'features'
  )
    return `${from.unit} reaches an agent only through the Engine interface.`;
  const hasIndex =
    to.layer === 'features' || (to.unit === 'claude' && LAYERS.indexOf(from.layer) > LAYERS.indexOf('croft'));
  if (hasIndex && !to.isIndex) return `Import ${to.unit} through its index.ts.`;
  if (from.layer !== 'features') return undefined;
  if (to.layer === 'loop' && to.unit !== 'controller.ts')
    return 'A feature knows the loop only by its contract, controller.ts.';
  const isAbove = to.layer === 'features' && FEATURES.indexOf(to.unit) > FEATURES.indexOf(from.unit);
  return isAbove ? `${to.unit} is built on ${from.unit}, so this would make a circle.` : undefined;
}

function create(context) {
  const check = (node) => {
    if (typeof node.source?.value !== 'string') return;
    const isType = node.importKind === 'type' || node.exportKind === 'type';
    const message = judgeImport(relative(top, context.filename), node.source.value, isType);
    if (message) context.report({ node: node.source, message });
    if (node.source.value === 'zod' && node.specifiers?.some((each) => each.imported?.name === 'z'))
      context.report({ node, message: "Write import * as z, or every command loads all of zod's translations." });
  };
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    ExportNamedDeclaration: check,
    ExportAllDeclaration: check,
  };
}

export default { meta: { name: 'croft' }, rules: { imports: { create } } };
