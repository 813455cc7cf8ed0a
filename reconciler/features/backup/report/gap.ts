/** One thing that a push would not save. */
export interface Gap {
  kind:
    | 'no-remote'
    | 'new-remote'
    | 'uncommitted'
    | 'ignored'
    | 'too-large'
    | 'nested-repo'
    | 'unreadable'
    | 'credentials'
    | 'secrets'
    | 'chats-off'
    | 'chats-pending'
    | 'chats-not-carried'
    | 'chats-public'
    | 'chats-skipped'
    | 'stash'
    | 'branch'
    | 'tag'
    | 'failed'
    | 'checkout'
    | 'task'
    | 'outside';
  /** The slugs that it concerns; "default" is the root. Empty for the workspace as a whole. */
  projects: string[];
  /** What, and why. */
  message: string;
  hint: string;
}
