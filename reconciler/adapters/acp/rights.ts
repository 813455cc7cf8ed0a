/** Which of an engine's permission requests need a person. */
import { isAbsolute, relative } from 'node:path';
import { staysInside } from '../state/disk.ts';
import { type Call, isCroftsTool } from './calls.ts';

export type Ruling = 'allow' | 'ask' | 'deny';

export interface Rights {
  /** For a call that nothing below covers. */
  otherwise: Ruling;
  /** For an edit. `here` allows it within `dir`. */
  edits?: 'here' | 'deny';
  dir: string;
  /** The project's `allowedTools`. Only the rules for commands mean the same to every engine. */
  rules: string[];
}

const EDITS: Call['kind'][] = ['edit', 'delete', 'move'];
/** With one of these a command can be more than it begins with. */
const COMPOUND = /[\n;&|<>`$(){}\\]/;

function allowsCommand(rule: string, command: string): boolean {
  const [isBash, pattern] = /^Bash(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (isBash === undefined || pattern === undefined || pattern === command) return isBash !== undefined;
  const [, prefix] = /^([^*]+)[: ]\*$/.exec(pattern) ?? [];
  return prefix !== undefined && !COMPOUND.test(command) && `${command} `.startsWith(`${prefix} `);
}

function isWithin(dir: string, path: string): boolean {
  const inDir = isAbsolute(path) ? relative(dir, path) : path;
  return !inDir.split('/').includes('.git') && staysInside(dir, inDir);
}

export function judge({ tool, input, kind, paths }: Call, { otherwise, edits, dir, rules }: Rights): Ruling {
  if (EDITS.includes(kind) && edits === 'deny') return 'deny';
  if (EDITS.includes(kind))
    return edits === 'here' && paths.length > 0 && paths.every((path) => isWithin(dir, path)) ? 'allow' : otherwise;
  if (tool === 'Bash') return rules.some((rule) => allowsCommand(rule, String(input.command))) ? 'allow' : otherwise;
  return isCroftsTool(tool) ? 'allow' : otherwise;
}
