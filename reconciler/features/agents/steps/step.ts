import type { Step } from '../../../loop/controller.ts';
import type { ObservedAgent } from '../fleet.ts';

type Kind =
  | 'start'
  | 'adopt'
  | 'suspend'
  | 'restart'
  | 'retire'
  | 'erase'
  | 'note-exit'
  | 'note-refusal'
  | 'close-menu'
  | 'call-off'
  | 'deliver'
  | 'confirm'
  | 'finish'
  | 'file-chat'
  | 'relink'
  | 'release'
  | 'notify';

/** Each agent has a queue of its own, so that one that is slow to start or to stop holds up no other. */
export function stepOf({ id, key }: ObservedAgent, kind: Kind, description: string, run: Step['run']): Step {
  return { kind, subject: id, lane: 'agents', key, description, run };
}
