/** Croft's own commits: of what it wrote, and of nothing that a person did. */
export { overruleOldMergeRule, usesOursDriver } from './attributes.ts';
export { commitControllers } from './commit.ts';
export { editProject } from './edit-project.ts';
export { mirrorExcludes } from './exclude.ts';
export { commitEntries, commitRemoval, commitWritten, noteWrite, withIndex } from './written.ts';
export { holdsCredentials } from './credentials.ts';
