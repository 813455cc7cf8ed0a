/** Runs secretlint's recommended rules on a text. Its own runner is asynchronous, and keeps a timing of every call. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintRuleReportDescriptor, SecretLintSourceCode } from '@secretlint/types';

/** The preset's one filter obeys `secretlint-disable` comments, with which a chat could silence the scan. */
const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));

/** The rule for AWS gives the length of the secret but the place of its name, so the value that a rule quotes comes first. */
function secretOf(text: string, { message, range: [start, end] }: SecretLintRuleReportDescriptor): string {
  const quoted = Object.values<unknown>(message.data ?? {}).filter((value) => typeof value === 'string');
  return quoted.find((value) => value.length === end - start && text.includes(value)) ?? text.slice(start, end);
}

/** The vendors' tokens, private keys and URLs with passwords that a text holds. */
export function detectSecrets(text: string): string[] {
  const found = new Set<string>();
  const context = {
    createTranslator: () => (messageId: string, data?: object) => ({ message: '', messageId, data }),
    report: (finding: SecretLintRuleReportDescriptor) => void found.add(secretOf(text, finding)),
  } as unknown as SecretLintRuleContext;
  const source = { content: text, filePath: 'text.txt', ext: '.txt' } as SecretLintSourceCode;
  for (const rule of SCANNERS) void rule.create(context, {}).file?.(source);
  return [...found];
}
