/** The one place that masks secrets, in all that Croft copies out of a chat or a command's output. */
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import { knownSecrets } from './known.ts';
import type { Secret } from './values.ts';

/** Takes a text, or plain data with texts in it, and gives a copy without the secrets. */
export type Mask = <Data>(data: Data) => Data;

const MASK = '[masked]';
/** So much of a secret that was cut short is masked too. A shorter start is mostly its vendor's prefix. */
const CUT_LENGTH = 12;

const escape = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** As it is, and as it stands in JSON and in a URL. */
const spellingsOf = (value: string): string[] => [
  value,
  JSON.stringify(value).slice(1, -1),
  encodeURIComponent(Buffer.from(value).toString()),
];

function patternOf({ value, name }: Secret): string {
  const text = escape(value);
  return name === undefined ? text : `${text}\\b(?<=${escape(name)}["']? ?[:=] ?["']?${text})`;
}

function replacerOf(secrets: Secret[]): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const spelled = secrets.flatMap(({ value, name }) => spellingsOf(value).map((each) => ({ value: each, name })));
  // The longest comes first, since one may begin with another.
  const patterns = new Set(spelled.toSorted((a, b) => b.value.length - a.value.length).map(patternOf));
  const whole = new RegExp([...patterns].join('|'), 'g');
  const maskCut = (end: string): string => {
    const starts = secrets.map(({ value }) => ({ value, at: end.lastIndexOf(value.slice(0, CUT_LENGTH)) }));
    const cut = starts.find(({ value, at }) => value.length > CUT_LENGTH && at >= 0 && value.startsWith(end.slice(at)));
    return cut ? end.slice(0, cut.at) + MASK : end;
  };
  return (text) => {
    const parts = text.replace(whole, MASK).split('…');
    return parts.map((part, at) => (at < parts.length - 1 ? maskCut(part) : part)).join('…');
  };
}

function mapTexts(data: unknown, change: (text: string) => unknown): unknown {
  if (typeof data === 'string') return change(data);
  if (Array.isArray(data)) return data.map((each) => mapTexts(each, change));
  if (typeof data !== 'object' || data === null || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapTexts(value, change)]));
}

export async function maskWith(secrets: Secret[]): Promise<Mask> {
  const { detectSecrets } = await import('../../adapters/secretlint/detect.ts');
  const maskKnown = replacerOf(secrets);
  return <Data>(data: Data): Data => {
    const texts: string[] = [];
    mapTexts(data, (text) => texts.push(text));
    const maskDetected = replacerOf(detectSecrets(texts.join('\n')).map((value) => ({ value })));
    return mapTexts(data, (text) => maskKnown(maskDetected(text))) as Data;
  };
}

/** Masks what secretlint finds, and the values that Croft knows of this machine and of these projects. */
export function openMask(croft: Croft, projects: Project[]): Promise<Mask> {
  return maskWith(knownSecrets(croft, projects));
}

export async function mask<Data>(croft: Croft, project: Project | undefined, data: Data): Promise<Data> {
  return (await openMask(croft, project ? [project] : []))(data);
}
