import pRetry from 'p-retry';
import { hideCredentials } from '../../../schema/credentials.ts';
import { CroftError } from '../../../schema/error.ts';

export type GitFault =
  'hung' | 'missing' | 'locked' | 'auth' | 'unreachable' | 'rejected' | 'signing' | 'overwrite' | 'other';

interface Known {
  fault: GitFault;
  pattern: RegExp;
  /** Stands in for git's words. */
  cause?: string;
  /** Goes before git's words, which name the host or the key. */
  lead?: string;
  hint: string;
}

const KNOWN: Known[] = [
  {
    fault: 'locked',
    pattern: /\.lock': File exists|cannot lock ref|could not lock config/,
    hint: 'Another git command is running. If none is, one crashed: remove that .lock file.',
  },
  {
    fault: 'auth',
    pattern: /REMOTE HOST IDENTIFICATION HAS CHANGED/,
    cause: "the host's key has changed since ssh last saw it",
    hint: 'Find out why before you trust it. If the change is genuine, replace its line in known_hosts.',
  },
  {
    fault: 'auth',
    pattern: /Host key verification failed/,
    cause: "the host's key is not known to ssh",
    hint: 'Croft cannot answer a prompt. Connect to the host once with ssh in a terminal, and check and accept its key.',
  },
  {
    fault: 'auth',
    pattern: /Permission denied \(|Too many authentication failures/,
    lead: 'the host accepted no ssh key',
    hint: 'Give the host your public key. A key with a passphrase must be in an ssh agent whose SSH_AUTH_SOCK Croft has.',
  },
  {
    fault: 'auth',
    pattern: /could not read (Username|Password)/,
    lead: 'the remote wants a password, and git has none',
    hint: 'Croft cannot answer a prompt. Set up a credential helper, so that git needs none.',
  },
  {
    fault: 'auth',
    pattern: /Authentication failed/,
    lead: 'the remote refused the password or token',
    hint: 'It may be mistyped or have expired. Give your credential helper one that works.',
  },
  {
    fault: 'auth',
    pattern: /returned error: 403/,
    lead: 'the remote does not allow this login to do that',
    hint: 'Check that the account or token may read and write this repository.',
  },
  {
    fault: 'unreachable',
    pattern: /unable to (access|connect)|Could not read from remote|repository .*(not found|does not exist)/,
    hint: 'Check the address, the network and your access to the repository.',
  },
  {
    fault: 'other',
    pattern: /GH006|GH013|protected branch/,
    lead: "the remote's rules refuse it",
    hint: 'For a protected branch, set "tasks.land: pr". Where commits must be signed, turn on commit.gpgsign.',
  },
  {
    fault: 'rejected',
    pattern: /\((fetch first|non-fast-forward|stale info|incorrect old value provided|reference already exists)\)/,
    cause: 'the remote has commits that are not here',
    hint: 'Run "croft sync", or "git pull".',
  },
  { fault: 'overwrite', pattern: /would be overwritten|would lose/, hint: 'Commit or stash those files.' },
  { fault: 'other', pattern: /No space left on device/, hint: 'Free some space on that disk.' },
  {
    fault: 'signing',
    pattern: /failed to write commit object|user\.signingkey/,
    lead: 'the commit could not be signed',
    hint: 'commit.gpgsign is on. Unlock the key in your ssh or gpg agent, or run "croft backup" in a terminal.',
  },
];

const NOISE = /^(hint:|Cloning into|To |From |Done$|remote: (Total|Enumerating)|Total |Enumerating|Delta comp)|\d+% \(/;

export class GitError extends CroftError {
  readonly fault: GitFault;
  /** All that git printed. */
  output = '';

  constructor(fault: GitFault, message: string, hint?: string) {
    super(fault === 'locked' || fault === 'rejected' ? 'conflict' : 'unavailable', message, hint);
    this.fault = fault;
  }

  static failed(command: string, output: string): GitError {
    const known = KNOWN.find(({ pattern }) => pattern.test(output));
    const cause = known?.cause ?? [known?.lead, causeOf(output)].filter(Boolean).join(': ');
    const error = new GitError(known?.fault ?? 'other', `git ${command} failed: ${cause}`, known?.hint);
    return Object.assign(error, { output: hideCredentials(output) });
  }

  static hung(command: string, seconds: number): GitError {
    return new GitError(
      'hung',
      `git ${command} gave no answer for ${seconds} s and was stopped`,
      'Look for a stalled network, disk, hook or credential helper. CROFT_GIT_TIMEOUT sets the seconds allowed.',
    );
  }

  static missing(): GitError {
    return new GitError('missing', 'git was not found on PATH', 'Install git.');
  }
}

export function isGitFault(error: unknown, fault: GitFault): error is GitError {
  return error instanceof GitError && error.fault === fault;
}

/** For the fault `overwrite`. */
export const filesInTheWay = ({ output }: GitError): string[] => output.match(/(?<=^\t).+$/gm) ?? [];

/** Another machine has pushed since the fetch. */
export const isOutrun = (error: unknown): boolean => isGitFault(error, 'rejected') || isGitFault(error, 'locked');

/** Git's first paragraph names the cause; the rest is advice for a person at a prompt. */
function causeOf(output: string): string {
  const lines = (output.trim().split('\n\n')[0] ?? '')
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !NOISE.test(line))
    .map((line) => line.replace(/^(fatal|error): /, '').replace(/\s+/g, ' '));
  return hideCredentials(lines.slice(0, 6).join('; ')).slice(0, 600);
}

/** Tries again for a moment while another git holds a lock. `attempt` must make its checks afresh each time. */
export function retryLocked<Result>(attempt: () => Promise<Result>): Promise<Result> {
  return pRetry(attempt, { retries: 6, minTimeout: 25, shouldRetry: ({ error }) => isGitFault(error, 'locked') });
}
