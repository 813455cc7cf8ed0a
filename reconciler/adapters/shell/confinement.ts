import type { Hold } from '../../../schema/hold.ts';
import type { Command } from './environment.ts';
import type { Policy } from './policy.ts';

/** The way in which the operating system holds one run to a policy. */
export interface Confinement {
  /** The home folder inside, where it has a system of its own. This machine's programs and logins are then not there. */
  readonly ownHome?: string;
  /** Why nothing can start in it now. The run must then not start at all. */
  check(): Promise<Hold | undefined>;
  /** It first ends whatever an earlier run of the same role has left behind. */
  wrap(command: Command, policy: Policy): Promise<Confined>;
}

export interface Confined {
  /** An argument that is added at its end goes to the confined program. */
  command: Command;
  /** Holds the policy as it applies on this machine. */
  planFile: string;
  /** The name of its container, by which another process can end it. */
  container?: string;
  /** Ends what may outlive the command. */
  end: () => Promise<void>;
}
