import type { Claude } from './home.ts';
import { isLoggedOut, loginAdvice } from './login.ts';

/** Asks whether Claude Code can run at all. Each question costs a process, which only the first launch should pay for. */
export class Preflight {
  /** The config directories that have passed. */
  readonly #passed = new Set<string>();

  /** Why it cannot: it is too old, hangs or is logged out. A person who is attaching can log in there. */
  async fault(claude: Claude, { canLogIn = false } = {}): Promise<string | undefined> {
    if (this.#passed.has(claude.home)) return undefined;
    // Every command builds a Preflight, and few use it.
    const { checkVersion } = await import('./version.ts');
    const [unusable, loggedOut] = await Promise.all([checkVersion(claude), !canLogIn && isLoggedOut(claude)]);
    const fault = unusable ?? (loggedOut ? loginAdvice(claude) : undefined);
    if (fault === undefined && !canLogIn) this.#passed.add(claude.home);
    return fault;
  }
}
