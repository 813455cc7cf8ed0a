/** Edits YAML by replacing spans of its text, so that every byte that was not asked to change stays. */
import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isNode, isScalar, type Pair, Scalar, stringify, type YAMLMap } from 'yaml';
import { CroftError } from '../../../schema/error.ts';
import { isMap as isRecord } from '../../../schema/fields.ts';
import { formatPlace } from '../../../schema/problem.ts';
import { AUTOMATION_KEYS } from '../../../schema/project-file.ts';
import { findWord } from '../../../schema/spelling.ts';
import { findPair, readYaml, type YamlSource } from '../../../schema/yaml-source.ts';
import { lineEndingOf } from './lines.ts';

export interface Edit {
  path: readonly string[];
  /** Undefined removes the key. */
  value: unknown;
}

type Splice = [start: number, end: number, text: string];

const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const lineEnd = (text: string, at: number): number => at + text.slice(at).search(/\r?\n|$/);
const nest = (path: readonly string[], value: unknown): unknown =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value);
const isEmpty = (node: unknown): boolean => !isNode(node) || node.range?.[0] === node.range?.[1];
const afterColon = (text: string, { key }: Pair): number => text.indexOf(':', isNode(key) ? key.range?.[1] : 0) + 1;

/** Where a pair's own text ends, before any blank lines that follow. */
function endOf(text: string, pair: Pair): number {
  const { value } = pair;
  const last = isMap(value) && !value.flow ? value.items.at(-1) : undefined;
  if (last) return endOf(text, last);
  return !isNode(value) || isEmpty(value) ? afterColon(text, pair) : text.slice(0, value.range?.[1]).trimEnd().length;
}

function inline(value: unknown, inFlow: boolean, old?: unknown): string {
  const style = isScalar(old) ? old.type : undefined;
  if (typeof value !== 'string') return JSON.stringify(value);
  if (/\p{C}|[\u2028\u2029]/u.test(value) || style === Scalar.QUOTE_DOUBLE) return JSON.stringify(value);
  if (style === Scalar.QUOTE_SINGLE) return `'${value.replaceAll("'", "''")}'`;
  const fitsBare = stringify(value, { lineWidth: 0 }) === `${value}\n` && !(inFlow && /[,[\]{}:]/.test(value));
  return fitsBare ? value : JSON.stringify(value);
}

/** What follows the colon of a key that stands at `indent`. */
function afterKey(text: string, value: unknown, indent: number): string {
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return ` ${inline(value, false)}`;
  const lines = stringify(value, { lineWidth: 0, blockQuote: false }).trimEnd().split('\n');
  return lines.map((line) => lineEndingOf(text) + ' '.repeat(indent + 2) + line).join('');
}

function addPair(text: string, map: YAMLMap | undefined, key: string, value: unknown): Splice {
  const last = map?.items.at(-1);
  if (map?.flow) {
    const at = last ? endOf(text, last) : startOf(map) + 1;
    return [at, at, `${last ? ', ' : ''}${inline(key, true)}: ${inline(value, true)}`];
  }
  const eol = lineEndingOf(text);
  const indent = last ? startOf(last.key) - lineStart(text, startOf(last.key)) : 0;
  const pair = `${' '.repeat(indent)}${inline(key, false)}:${afterKey(text, value, indent)}`;
  if (!last) return [text.length, text.length, `${/^$|\n$/.test(text) ? '' : eol}${pair}${eol}`];
  const at = lineEnd(text, endOf(text, last));
  return [at, at, eol + pair];
}

function replaceValue(text: string, map: YAMLMap, pair: Pair, value: unknown): Splice {
  const old = pair.value;
  const end = endOf(text, pair);
  const isBlockText = isScalar(old) && (old.type === Scalar.BLOCK_FOLDED || old.type === Scalar.BLOCK_LITERAL);
  const inPlace = !isEmpty(old) && !isBlockText && (isScalar(old) || isAlias(old)) && typeof value !== 'object';
  if (inPlace) return [startOf(old), end, inline(value, map.flow === true, old)];
  const start = afterColon(text, pair);
  if (map.flow) return [start, end, ` ${inline(value, true)}`];
  const indent = startOf(pair.key) - lineStart(text, startOf(pair.key));
  // A comment beside the key stays beside it.
  const [, comment = ''] = /^(?:\s*[|>][+\d-]*)?([ \t]+#.*)/.exec(text.slice(start, lineEnd(text, start))) ?? [];
  const rendered = afterKey(text, value, indent).replace(/(?=\r?\n)|$/, () => comment);
  return [start, comment === '' ? end : Math.max(end, lineEnd(text, start)), rendered];
}

function removePair(text: string, map: YAMLMap, pair: Pair): Splice {
  const start = startOf(pair.key);
  const end = endOf(text, pair);
  if (map.flow) return [start, end + (/^\s*,\s*/.exec(text.slice(end))?.[0].length ?? 0), ''];
  const next = text.indexOf('\n', end);
  return [lineStart(text, start), next < 0 ? text.length : next + 1, ''];
}

/** Croft's own keys are found in any letter case, but `Daily` and `daily` are two triggers. */
function holdsNames(key: string): boolean {
  return findWord(key, AUTOMATION_KEYS) !== undefined;
}

function spliceFor(text: string, node: unknown, { path: [key = '', ...rest], value }: Edit, exact = false): Splice {
  const map = isMap(node) ? node : undefined;
  const pair = map && (!exact || map.has(key)) ? findPair(map, key) : undefined;
  if (pair && rest.length > 0 && isMap(pair.value))
    return spliceFor(text, pair.value, { path: rest, value }, holdsNames(key));
  if (value === undefined) return map && pair && rest.length === 0 ? removePair(text, map, pair) : [0, 0, ''];
  return map && pair ? replaceValue(text, map, pair, nest(rest, value)) : addPair(text, map, key, nest(rest, value));
}

/** The data that the edit should leave, in the form that it is read in: scalars as strings, and no empty maps. */
function expected(data: unknown, { path: [key, ...rest], value }: Edit, exact = false): unknown {
  if (key === undefined) return value === undefined ? undefined : readYaml('', stringify({ value })).data?.value;
  const map = isRecord(data) ? data : {};
  const spelt = exact ? key : (findWord(key, Object.keys(map)) ?? key);
  return { ...map, [spelt]: expected(map[spelt], { path: rest, value }, holdsNames(key)) };
}

function withoutBlanks(data: unknown): unknown {
  if (!isRecord(data)) return data ?? undefined;
  const entries = Object.entries(data).map(([key, value]) => [key, withoutBlanks(value)]);
  const kept = entries.filter(([, value]) => value !== undefined);
  return kept.length === 0 ? undefined : Object.fromEntries(kept);
}

function readOrRefuse(file: string, text: string): YamlSource {
  const source = readYaml(file, text);
  const [problem] = source.problems;
  if (problem)
    throw new CroftError(
      'conflict',
      `${formatPlace(problem)}: ${problem.message}`,
      `${problem.hint} Nothing was changed.`,
    );
  return source;
}

function applyEdit(file: string, text: string, edit: Edit): string {
  const source = readOrRefuse(file, text);
  const wanted = withoutBlanks(expected(source.data, edit));
  if (edit.value !== undefined && isDeepStrictEqual(withoutBlanks(source.data), wanted)) return text;
  const [start, end, inserted] = spliceFor(text, source.document.contents, edit);
  const result = text.slice(0, start) + inserted + text.slice(end);
  const after = readYaml(file, result);
  if (after.data && isDeepStrictEqual(withoutBlanks(after.data), wanted)) return result;
  const message = `${formatPlace(source.locate(edit.path))}: ${edit.path.join('.')} cannot be changed without changing something else`;
  throw new CroftError('conflict', message, 'It may share its value through an anchor. Edit the file by hand.');
}

/** `file` is only for messages. Refuses a file that does not parse, and any edit that would reach further than asked. */
export function editYaml(file: string, text: string, edits: readonly Edit[]): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  return bom + edits.reduce((current, edit) => applyEdit(file, current, edit), text.slice(bom.length));
}
