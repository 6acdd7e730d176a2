export { absent } from './absent.ts';
export { env_absent, env_present } from './env.ts';
export { file } from './file.ts';
export { present } from './present.ts';
