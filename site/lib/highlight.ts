import { escapeHtml } from './html.ts';

export type Highlight = (code: string, language: string) => string;

// Some grammars take quadratic time, and rendering shares a thread with the reconciler.
const MAX_CHARACTERS = 100_000;
const LONG_LINE = /^.{2000}/m;

/** The grammars are most of the bundle, so they load when the first code is shown. */
export async function loadHighlighter(): Promise<Highlight> {
  const { default: hljs } = await import('highlight.js/lib/common');
  return (code, language) =>
    code.length <= MAX_CHARACTERS && hljs.getLanguage(language) && !LONG_LINE.test(code)
      ? hljs.highlight(code, { language, ignoreIllegals: true }).value
      : escapeHtml(code);
}

/** highlight.js knows most extensions, and names such as Makefile, as aliases. */
export function languageOf(fileName: string): string {
  const extension = fileName.toLowerCase().split(/[./]/).at(-1) ?? '';
  return { jsonl: 'json', astro: 'xml', vue: 'xml', env: 'ini' }[extension] ?? extension;
}
