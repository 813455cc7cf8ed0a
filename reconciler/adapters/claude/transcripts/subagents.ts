/** Finds the transcript of the subagent that a tool call started. */
import { lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { chatIdOf, findTranscript } from '../../engine/chat-files.ts';
import { listNames } from '../../state/disk.ts';
import { type Call, fieldsOf } from './entries.ts';

/** `agent` is the id in the call's result, if there is a result yet. */
export type FindSubagent = (call: Call, agent?: string) => string | undefined;

const META = /^agent-(.+)\.meta\.json$/;
const MAX_META_BYTES = 64 * 1024;

export const startsSubagent = ({ name }: Call): boolean => name === 'Agent' || name === 'Task';

function callIn(meta: string): unknown {
  try {
    const stats = lstatSync(meta);
    if (!stats.isFile() || stats.size > MAX_META_BYTES) return undefined;
    return fieldsOf(JSON.parse(readFileSync(meta, 'utf8'))).toolUseId;
  } catch {
    // It is being written. The call's result will name the subagent too.
    return undefined;
  }
}

function agentsByCall(folder: string): Map<unknown, string> {
  const agents = new Map<unknown, string>();
  for (const name of listNames(folder)) {
    const agent = META.exec(name)?.[1];
    if (agent !== undefined) agents.set(callIn(join(folder, name)), agent);
  }
  return agents;
}

export const subagentsDir = (file: string): string => join(dirname(file), chatIdOf(basename(file)) ?? '', 'subagents');

/** Each transcript is given once, so that subagents which name each other cannot keep a reader going. */
export function subagentsOf(file: string): FindSubagent {
  const folder = subagentsDir(file);
  const companions = dirname(folder);
  const given = new Set<string>();
  let byCall: Map<unknown, string> | undefined;
  return (call, named) => {
    if (!startsSubagent(call)) return undefined;
    // A link could lead anywhere on the machine.
    const hasFolder = [companions, folder].every((dir) => lstatSync(dir, { throwIfNoEntry: false })?.isDirectory());
    const agent = named ?? (hasFolder ? (byCall ??= agentsByCall(folder)).get(call.id) : undefined);
    if (agent === undefined || given.has(agent)) return undefined;
    given.add(agent);
    // Some versions of Claude Code kept them beside the chats.
    const places = hasFolder ? [folder, dirname(file)] : [dirname(file)];
    return places.map((dir) => findTranscript(dir, `agent-${agent}`)).find(Boolean)?.file;
  };
}
