let collator: Intl.Collator | undefined;

/** As a person sorts names: 9 before 10, and é with e. The collator is slow to make, so that waits for its first use. */
export const byName = (a: string, b: string): number =>
  (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
