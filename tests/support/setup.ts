import fc from 'fast-check';
import { pinVerdicts } from './pinned-verdicts.js';

fc.configureGlobal({ seed: Number(process.env.FABLE_SEED ?? 20261225) });
pinVerdicts();
