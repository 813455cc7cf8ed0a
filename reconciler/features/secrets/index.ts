/** What stays private: secrets in text that leaves a chat, and the workspace on a machine that has other users. */
export { withoutCredentials } from './environment.ts';
export { rememberSecretsIn } from './known.ts';
export { type Mask, mask, openMask } from './mask.ts';
export { permissionControllers } from './permissions.ts';
