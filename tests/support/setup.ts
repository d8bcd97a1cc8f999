import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.FABLE_SEED ?? 20261225) });
