import { afterAll, aroundEach } from 'vitest';
import { cleanUp, withOwnCleanUp } from '../support/cleanup.js';

aroundEach((runTest) => withOwnCleanUp(runTest));
// For what `beforeAll` made.
afterAll(cleanUp);
