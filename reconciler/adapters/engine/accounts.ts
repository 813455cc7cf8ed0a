/** What Croft asks an engine about the accounts that pay for its runs. An undefined account is the person's usual login. */

export interface Accounts {
  /** Asks the model for one word, to learn whether the account is still refused. */
  probe(asker: Asker, signal: AbortSignal): Promise<Refusal | undefined>;
  /** What a person should do about a login that is refused. */
  loginAdvice(asker: Asker): string;
  /** Whether a variable of this name chooses the provider or the key that pays. */
  choosesPayer(variable: string): boolean;
  /** How full the subscription's windows were at the account's latest turn on this machine. */
  readWindows(account: string | undefined): RateWindow[];
  /** The dollars that a chat has cost so far, where the engine tells that before the transcript does. */
  readCost(account: string | undefined, chat: string): number | undefined;
}

/** As whom a run asks the model. */
export interface Asker {
  account?: string;
  /** The project's own variables. */
  env: Record<string, string>;
  model?: string;
}

export const REFUSAL_KINDS = ['limit', 'outage', 'login'] as const;

/** An error of the API that belongs to the account and will pass, unlike one that is a request's own. */
export interface Refusal {
  kind: (typeof REFUSAL_KINDS)[number];
  /** In the engine's words. */
  text: string;
  /** When it ends, where that is known. */
  until?: number;
}

export interface RateWindow {
  /** Such as `five_hour` or `seven_day`. */
  kind: string;
  percentUsed: number;
  resetsAt?: string;
}
