import { messageOf } from '../../../schema/error.ts';
import type { Place } from '../../../schema/problem.ts';
import { AUTOMATION_KEYS } from '../../../schema/project-file.ts';
import { type Project, startsByItself } from '../../../schema/project.ts';
import type { Trigger } from '../../../schema/trigger.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import { readPrompt } from '../../adapters/tree/prompt-file.ts';
import type { Croft } from '../../croft.ts';
import { type ObservedTurn, observeTurn, readChatIndex, triggerOf } from '../chats/index.ts';
import { configuresSweeper } from '../notes/index.ts';
import { admit, type Cause, type Hold, isLive } from '../runs/index.ts';
import { freshState, readTriggerStates, type TriggerState } from './state.ts';

export interface ObservedTrigger {
  name: string;
  /** Undefined for one that has been removed, or has a problem. */
  trigger?: Trigger;
  state: TriggerState;
  running: boolean;
  /** For one that has failed: where it is written, and whether it has been edited since. */
  place?: Place;
  edited: boolean;
  /** For an afterTurn trigger: the turns that it has not yet dealt with. */
  turns: ObservedTurn[];
}

export interface ObservedTriggers {
  triggers: ObservedTrigger[];
  /** The project's `status` and `host` let triggers fire on this machine. */
  firesHere: boolean;
  /** What keeps a trigger from firing by itself. */
  hold?: Hold;
}

export const BY_ITSELF: Cause = { work: 'trigger', unattended: true, counts: true };
export const BY_HAND: Cause = { work: 'trigger' };

/** Editing the prompt file is editing the trigger. */
export function definitionOf(project: Project, trigger: Trigger): string {
  try {
    return fingerprint([trigger, readPrompt(project, trigger.run)]);
  } catch (error) {
    return fingerprint([trigger, messageOf(error)]);
  }
}

/** Turns of trigger runs do not count, or a trigger would fire itself for ever. */
async function turnsSince(croft: Croft, project: Project, since: number): Promise<ObservedTurn[]> {
  const grown = croft.chats.list(chatsDir(project)).filter(({ modified }) => modified >= since - 2000);
  const { chats } = readChatIndex(project.dir);
  const turns: ObservedTurn[] = [];
  for (const transcript of grown.filter(({ id }) => triggerOf(chats[id]) === undefined)) {
    const turn = await observeTurn(croft.chats, transcript, 0);
    if (turn && turn.at > since) turns.push(turn);
  }
  return turns;
}

function locate({ tree }: Croft, key: string, name: string): Place {
  const block = AUTOMATION_KEYS.find((each) => tree.declared(key)[each]?.[name]) ?? 'triggers';
  return tree.locate(key, [block, name]);
}

async function observeOne(
  croft: Croft,
  project: Project,
  state: TriggerState,
  trigger?: Trigger,
): Promise<ObservedTrigger> {
  const { name, armed, failures } = state;
  const failed = trigger && failures;
  return {
    name,
    trigger,
    state,
    running: isLive(state.claim),
    place: failed && locate(croft, project.key, name),
    edited: failed !== undefined && failed.definition !== definitionOf(project, trigger as Trigger),
    turns: armed && trigger?.trigger.type === 'event' ? await turnsSince(croft, project, armed.since) : [],
  };
}

/** Undefined for a project that has no trigger and never had one. */
export async function observeTriggers(croft: Croft, project: Project): Promise<ObservedTriggers | undefined> {
  const states = new Map(readTriggerStates(croft.stateDir, project.key).map((state) => [state.name, state]));
  const defined = new Map(Object.entries(project.triggers).filter((entry) => !configuresSweeper(...entry)));
  const names = [...new Set([...defined.keys(), ...states.keys()])];
  if (names.length === 0) return undefined;

  return {
    triggers: await Promise.all(
      names.map((name) => observeOne(croft, project, states.get(name) ?? freshState(name), defined.get(name))),
    ),
    firesHere: startsByItself(project, croft.machine),
    hold: await admit(croft, project, BY_ITSELF),
  };
}
