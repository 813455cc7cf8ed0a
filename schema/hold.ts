/** A reason why something may not start now. */
export interface Hold {
  code:
    | 'broken'
    | 'archived'
    | 'limited'
    | 'logged_out'
    | 'paused'
    | 'repository_busy'
    | 'not_cloned'
    | 'path_missing'
    | 'chats_arriving'
    | 'no_account'
    | 'untrusted'
    | 'ceiling'
    | 'claude'
    | 'engine'
    | 'confinement';
  reason: string;
  hint?: string;
  /** When it ends by itself, where that is known. */
  until?: number;
}
