/** The key `sandbox`: which runs the operating system confines, and what they may reach beyond the defaults. */
import * as z from 'zod';
import { fault, listOf, numeric, oneOf, section, text } from './fields.ts';

export const COVERS = ['tasks', 'all', 'none'] as const;

export interface Sandbox {
  covers: (typeof COVERS)[number];
  hosts: string[];
  ports: number[];
  read: string[];
  write: string[];
}

const HOST = /^(\*\.(?=.*\.))?[a-z\d_-]+(\.[a-z\d_-]+)*(:\d{1,5})?$/;
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+)(:|$)/;

export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

export const anyHost = text
  .toLowerCase()
  .refine(
    (name) => HOST.test(name),
    fault('is not a host', "Give a name with no scheme or path, such as api.example.com or '*.example.com'."),
  );

const host = anyHost.refine((name) => !isLoopback(name), fault('is this machine', 'Put its port under sandbox.ports.'));

export const absolutePath = text
  .refine((value) => /^(\/|~(\/|$))/.test(value), fault('is not an absolute path', 'Start it with / or ~/.'))
  .refine((value) => !/[*?[\]]/.test(value), fault('is a pattern', 'Name a folder or a file.'));

/** Gives a likely slip a hint of its own. */
function refusing<Schema extends z.ZodType>(
  pattern: RegExp,
  why: ReturnType<typeof fault>,
  schema: Schema,
): z.ZodPreprocess<Schema> {
  return z.preprocess((value, context) => {
    if (typeof value === 'string' && pattern.test(value)) context.addIssue({ code: 'custom', input: value, ...why });
    return value;
  }, schema);
}

const port = refusing(
  /\d\s*[-:]\s*\d/,
  fault('is not one port', 'List each port by itself.'),
  numeric(z.int().min(1).max(65_535)),
);

const keys = section({
  covers: oneOf(COVERS)
    .optional()
    .describe('tasks: their agents, and every setup, check and hook. all: roster agents and triggers too.'),
  hosts: listOf(host, { commas: true }).optional().describe('Hosts that it may reach, beside package registries.'),
  ports: listOf(port, { commas: true }).optional().describe("Ports on this machine's loopback that it may reach."),
  read: listOf(absolutePath).optional().describe('More folders and files that it may read.'),
  write: listOf(absolutePath).optional().describe('More folders and files that it may change.'),
});

export const sandboxSection = refusing(
  /\S/,
  fault('is not a map', 'Give it keys, as in "sandbox: { covers: none }", which turns it off.'),
  keys,
);

/** An entry is a name, or `*.` and a domain. With a port, it allows no other. */
export function allowsHost(hosts: string[], hostname: string, port: number): boolean {
  return hosts.some((entry) => {
    const [name = '', only = port] = entry.split(':');
    return Number(only) === port && (name.startsWith('*.') ? hostname.endsWith(name.slice(1)) : hostname === name);
  });
}

/** What to put in project.yaml so that these hosts are allowed, beside those that it has. */
export const hostsLine = (hosts: string[]): string =>
  `sandbox: { hosts: [${hosts.map((name) => (/^[\w.-]+$/.test(name) ? name : `'${name}'`)).join(', ')}] }`;
