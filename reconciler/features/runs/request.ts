/** What a launch is given, and what it gives. */
import type { Command } from '../../adapters/shell/environment.ts';
import type { RunOptions } from './profile.ts';

export interface LaunchRequest extends RunOptions {
  work: 'session' | 'batch' | 'trigger';
  chat: string;
  /** A person is attaching, and can log in there. */
  canLogIn?: boolean;
}

export interface Launch extends Command {
  /** Its Claude config directory, or for another engine the folder in which its holder reports. */
  home: string;
  container?: string;
  resumed: boolean;
  /** Records of its chat were missing, and the rest has been joined up. */
  repaired: boolean;
}
