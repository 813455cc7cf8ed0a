import { createHash } from 'node:crypto';
import MarkdownIt, { type Token } from 'markdown-it';
import footnotes from 'markdown-it-footnote';
import alerts from 'markdown-it-github-alerts';
import { splitTask } from '../../schema/front-matter.ts';
import { type Highlight, loadHighlighter } from './highlight.ts';
import { escapeHtml, isWebAddress } from './html.ts';

export interface MarkdownOptions {
  /** The address of a link or image that names a file; undefined when there is nothing to point at. */
  resolve?: (path: string, as: 'link' | 'image') => string | undefined;
  /** The level of the page's own heading above this text. */
  under?: number;
  /** Off where a page shows many texts, whose ids would clash. */
  anchors?: boolean;
  /** Each block tells the line of the source on which its text starts. */
  numbered?: boolean;
}

// GitHub's prefix, for the same reason: a heading must not take the id of one of the page's controls.
const ANCHOR = 'user-content-';
const COMMENT = /^<!--[^]*-->$/;

const markdown = new MarkdownIt({ html: false, linkify: true }).use(footnotes).use(alerts);
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// The plug-in's own rule would leave the title as markup.
markdown.renderer.rules.alert_open = (tokens, index) => {
  const { type, title } = (tokens[index]?.meta ?? {}) as { type: string; title: string };
  return `<blockquote class="alert" data-alert="${type}"><p><strong>${escapeHtml(title)}</strong></p>`;
};
markdown.renderer.rules.alert_close = () => '</blockquote>';
markdown.renderer.rules.table_open = () => '<div class="scroll" tabindex="0"><table>';
markdown.renderer.rules.table_close = () => '</table></div>';

/** Shows front matter as YAML, on the lines that it had. Two rules with prose between them are none. */
function fenceFrontMatter(source: string): string {
  const { opening, yaml, body } = splitTask(source);
  const isKeys = /^\s*(#.*\s+)*["']?[\w-]+["']?\s*:/.test(yaml);
  return isKeys ? `${opening.replace('---', '````yaml')}${yaml}\`\`\`\`\n${body}` : source;
}

/** Markup in the source stays text, and nothing in the result loads from another host. */
export async function renderMarkdown(source: string, options: MarkdownOptions = {}): Promise<string> {
  const text = fenceFrontMatter(source.replace(/^\uFEFF/, ''));
  // The footnotes of several texts on one page must not share their ids.
  const env = {
    docId:
      text.includes('[^') || text.includes('^[')
        ? createHash('sha1').update(text).digest('hex').slice(0, 8)
        : undefined,
  };
  const tokens = markdown.parse(text, env);
  const highlight = tokens.some((token) => token.type === 'fence' && token.info) ? await loadHighlighter() : escapeHtml;
  placeHeadings(tokens, options);
  for (const [index, token] of tokens.entries()) {
    if (options.numbered && token.map)
      token.attrSet('data-from', String(token.map[0] + (token.type === 'fence' ? 2 : 1)));
    if (token.type === 'fence' || token.type === 'code_block') rewriteCode(token, highlight);
    else if (token.type === 'th_open' || token.type === 'td_open') rewriteAlignment(token);
    else if (token.type === 'paragraph_open' && COMMENT.test(tokens[index + 1]?.content ?? '')) {
      token.attrSet('class', 'muted');
    } else if (token.children) {
      rewriteTask(tokens[index - 2], token.children);
      rewriteAddresses(token.children, options);
    }
  }
  return markdown.renderer.render(tokens, markdown.options, env);
}

/** Nests the text's headings under the page's, with no level skipped, as screen readers expect. */
function placeHeadings(tokens: Token[], { under = 1, anchors = true }: MarkdownOptions): void {
  const open: string[] = [];
  const uses = new Map<string, number>();
  for (const [index, token] of tokens.entries()) {
    const content = tokens[index + 1];
    const close = tokens[index + 2];
    if (token.type !== 'heading_open' || !content || !close) continue;
    while ((open.at(-1) ?? '') >= token.tag) open.pop();
    open.push(token.tag);
    token.attrSet('class', token.tag);
    token.tag = close.tag = `h${Math.min(6, under + open.length)}`;
    if (!anchors) continue;
    const slug = slugOfHeading(content);
    const used = uses.get(slug) ?? 0;
    uses.set(slug, used + 1);
    token.attrSet('id', ANCHOR + (used ? `${slug}-${used}` : slug));
  }
}

function slugOfHeading(content: Token): string {
  const text = content.children?.map((child) => child.content).join('') ?? '';
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
}

function rewriteCode(token: Token, highlight: Highlight): void {
  const language = token.info.trim().split(/\s/)[0] ?? '';
  token.type = 'html_block';
  token.content = `<pre tabindex="0"${markdown.renderer.renderAttrs(token)}><code>${highlight(token.content, language)}</code></pre>\n`;
}

// The content security policy forbids style attributes.
function rewriteAlignment(cell: Token): void {
  const style = cell.attrGet('style');
  cell.attrs = style ? [['class', String(style).replace('text-align:', 'align-')]] : null;
}

function rewriteTask(item: Token | undefined, [first]: Token[]): void {
  if (item?.type !== 'list_item_open' || first?.type !== 'text' || !/^\[[ x]\] /i.test(first.content)) return;
  item.attrSet('class', first.content[1] === ' ' ? 'to-do' : 'done');
  first.content = first.content.slice(4);
}

function rewriteAddresses(tokens: Token[], options: MarkdownOptions): void {
  let link: Token | undefined;
  for (const token of tokens) {
    if (token.type === 'link_open') rewriteLink((link = token), options);
    else if (token.type === 'image') rewriteImage(token, options, link !== undefined);
    else if (token.type === 'link_close' && link) [token.tag, link] = [link.tag, undefined];
  }
}

/** The first line of `#L150` or `#L150-L160`. */
const LINE = /^L\d+(?=$|-L?\d+$)/;

function rewriteLink(token: Token, options: MarkdownOptions): void {
  const href = String(token.attrGet('href') ?? '');
  if (isWebAddress(href)) return token.attrSet('rel', 'noreferrer');
  const [path = '', fragment] = href.split('#');
  const target = path === '' && options.anchors !== false ? '' : resolveFile(path, 'link', options);
  if (target === undefined) [token.tag, token.attrs] = ['span', null];
  else token.attrSet('href', fragment ? `${target}#${LINE.exec(fragment)?.[0] ?? ANCHOR + fragment}` : target);
}

function rewriteImage(token: Token, options: MarkdownOptions, insideLink: boolean): void {
  const source = String(token.attrGet('src') ?? '');
  const target = source.startsWith('data:image/') ? source : resolveFile(source, 'image', options);
  if (target !== undefined) return token.attrSet('src', target);
  const label = escapeHtml(token.content || source);
  token.type = 'html_inline';
  token.content =
    isWebAddress(source) && !insideLink ? `<a href="${escapeHtml(source)}" rel="noreferrer">${label}</a>` : label;
}

function resolveFile(href: string, as: 'link' | 'image', { resolve }: MarkdownOptions): string | undefined {
  if (href === '' || /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(href)) return undefined;
  return resolve?.(markdown.utils.lib.mdurl.decode(href.replace(/[?#].*/, ''), ''), as);
}
