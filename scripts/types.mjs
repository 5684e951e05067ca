// Rewrites index.d.ts. With --check, it only fails when the file is out of date.
import { run } from './shared.mjs';

const env = { ...process.env };
if (!process.argv.includes('--check')) env.FIXWRIGHT_WRITE_TYPES = '1';
process.exitCode = run('cargo', ['test', '--locked', 'index_d_ts_is_current'], env) ? 0 : 1;
