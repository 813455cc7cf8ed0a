/** A chat opens at its end, and stays there as it grows unless the reader has scrolled away. */
export function followChat(): void {
  if (!document.querySelector('.conversation')) return;
  const page = document.documentElement;
  const toEnd = (): void => scrollTo(0, page.scrollHeight);
  let atEnd = false;
  document.addEventListener('rendering', () => (atEnd = page.scrollHeight - scrollY - innerHeight < 120));
  document.addEventListener('rendered', () => atEnd && toEnd());
  if (location.hash === '') toEnd();
}
