import { type Finding, FINDING_CODES } from '../../../schema/evidence.ts';
import { oneLine, plural } from '../../../schema/words.ts';

const MAX_OF_A_KIND = 10;
const MAX_MESSAGE = 1000;

/** The gravest come first, and a long run of one kind is cut short. */
export function tidyFindings(findings: Finding[]): Finding[] {
  return FINDING_CODES.flatMap((code) => {
    const all = findings.filter((finding) => finding.code === code);
    const kept = all.slice(0, MAX_OF_A_KIND).map((each) => ({ ...each, message: oneLine(each.message, MAX_MESSAGE) }));
    const more = all.length - kept.length;
    return more > 0 ? [...kept, { code, message: `And ${plural(more, 'more finding')} of this kind.` }] : kept;
  });
}
