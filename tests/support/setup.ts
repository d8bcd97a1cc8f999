import fc from 'fast-check';
import { loadShell } from '../../src/core/toolchains/common/shell.js';
import { grammar } from './grammars.js';

fc.configureGlobal({ seed: Number(process.env.FABLE_SEED ?? 20261225) });
await loadShell(grammar);
