import { afterEach } from 'vitest';
import { cleanUp } from '../support/cleanup.js';

afterEach(cleanUp);
