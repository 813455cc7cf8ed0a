export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

export const shellLine = (words: string[]): string => words.map(shellQuote).join(' ');
