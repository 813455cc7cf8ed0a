import MarkdownIt from 'markdown-it';

export const { escapeHtml } = new MarkdownIt().utils;

/** An address from the tree is a link only when following it cannot run anything. */
export function isWebAddress(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}
