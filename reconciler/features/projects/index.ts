/** Projects: making, changing, listing and deleting them, and which one is active. */
export { activeKeeper, activeKey, switchProject } from './active.ts';
export { checkedAfresh, checkFiles } from './check.ts';
export { createProject, previewSlug } from './create.ts';
export { deleteProject, undeleteProject } from './delete.ts';
export { initWorkspace } from './init.ts';
export { listProjects, type ProjectList, withAllProblems } from './list.ts';
export { promoteProject } from './promote.ts';
export { explainSettings, problemsOfSettings } from './settings.ts';
export { archiveProject, unarchiveProject, updateProject } from './update.ts';
