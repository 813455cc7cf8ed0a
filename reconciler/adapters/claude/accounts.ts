import type { Accounts, Asker } from '../engine/accounts.ts';
import { gaugesDir, readGauge, readLatestGauge } from './gauges.ts';
import type { Claude } from './home.ts';
import { loginAdvice } from './login.ts';

const CHOOSES_PAYER = /^(ANTHROPIC_|CLAUDE_CODE_(USE|OAUTH)_)/;

export function claudeAccounts(stateDir: string, claudeOf: (asker: Asker) => Claude): Accounts {
  return {
    async probe(asker, signal) {
      // Every command builds this value, and only the reconciler probes.
      const [{ probe }, { withoutDeclinedKey }] = await Promise.all([import('./probe.ts'), import('./trust.ts')]);
      return probe(withoutDeclinedKey(claudeOf(asker)), asker.model, signal);
    },
    loginAdvice: (asker) => loginAdvice(claudeOf(asker)),
    choosesPayer: (variable) => CHOOSES_PAYER.test(variable),
    readWindows: (account) => readLatestGauge(gaugesDir(stateDir, account))?.rateLimits ?? [],
    readCost: (account, chat) => readGauge(gaugesDir(stateDir, account), chat)?.usd,
  };
}
