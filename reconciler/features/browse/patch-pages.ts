/** A long patch is shown a page at a time. Pure. */

const LINES_PER_PAGE = 2000;
const CHARACTERS_PER_PAGE = 500_000;
const HUNK = /^@@ -(\d+)\S* \+(\d+)/;

/** A page that begins within a hunk gets a header of its own, so that its lines keep their numbers. */
export function pagesOf(patch: string): string[] {
  const pages: string[] = [];
  let page = '';
  let lines = 0;
  let old = 0;
  let now = 0;
  for (const line of patch.split(/(?<=\n)/)) {
    const header = HUNK.exec(line);
    if (lines >= LINES_PER_PAGE || page.length >= CHARACTERS_PER_PAGE) {
      pages.push(page);
      page = header ? '' : `@@ -${old} +${now} @@\n`;
      lines = 0;
    }
    if (header) [old, now] = [Number(header[1]), Number(header[2])];
    if (/^[ -]/.test(line)) old++;
    if (/^[ +]/.test(line)) now++;
    page += line;
    lines++;
  }
  return [...pages, page];
}
