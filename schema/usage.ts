export const TOKEN_KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export type Tokens = Record<(typeof TOKEN_KINDS)[number], number>;

export interface Usage extends Tokens {
  /** The engine's own figure. Null where it gave none. */
  usd: number | null;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, usd: null };

export const countTokens = (tokens: Tokens): number => TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

/** With a `factor` of -1, the difference. */
export function addUsage(a: Usage, b: Usage, factor = 1): Usage {
  return {
    input: a.input + factor * b.input,
    output: a.output + factor * b.output,
    cacheRead: a.cacheRead + factor * b.cacheRead,
    cacheWrite: a.cacheWrite + factor * b.cacheWrite,
    usd: b.usd === null ? a.usd : (a.usd ?? 0) + factor * b.usd,
  };
}

export const sumUsage = (all: Usage[]): Usage => all.reduce((sum, each) => addUsage(sum, each), NO_USAGE);

export function formatUsd(usd: number | null): string {
  if (usd === null) return '';
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function nameWindow({ account, kind }: { account: string | null; kind: string }): string {
  return `The ${kind.replaceAll('_', '-')} window${account === null ? '' : ` of ${account}`}`;
}
