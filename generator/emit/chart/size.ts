// Whether a release of the chart fits the Secret that Helm keeps it in.
import { constants, gzipSync } from 'node:zlib';
import type { Config } from '../../config/config.js';
import { locateSetting } from '../../config/locate.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import type { OutputFile } from '../../model/output.js';

const MAX_SECRET_BYTES = 1024 * 1024;
/** For a user's values, and for Go's gzip, which differs a little from Node's. */
const ROOM = 0.95;
/** Helm refuses to load a chart with a larger file. */
const MAX_FILE_BYTES = 5 * 1024 * 1024;

/** A release is JSON with each file in base64 and the rendered manifests. Helm stores its gzip, in base64 again. */
export function releaseSize(files: readonly OutputFile[], level = constants.Z_BEST_COMPRESSION): number {
  const stored = files.map(({ text }) => Buffer.from(text).toString('base64'));
  const manifest = files.filter(({ path }) => path.includes('/templates/')).map(({ text }) => text);
  return Math.ceil((gzipSync(JSON.stringify([stored, manifest]), { level }).length * 4) / 3);
}

export function checkChartSize(files: readonly OutputFile[], config: Config): Diagnostic[] {
  const tooLarge = (message: string): Diagnostic[] => {
    const hint = 'Trim descriptions with maxDescriptionLength, or turn outputs.chart off and ship install.yaml.';
    return [error('chart-too-large', locateSetting(config, ['outputs', 'chart']), message, hint)];
  };
  const sizes = files.map(({ text }) => Buffer.byteLength(text));
  const largest = files[sizes.indexOf(Math.max(...sizes))]!.path;
  if (Math.max(...sizes) > MAX_FILE_BYTES) return tooLarge(`${largest} is over the 5 MiB that Helm loads of one file`);
  const limit = Math.floor(MAX_SECRET_BYTES * ROOM);
  // Helm's own level of compression takes four times as long, and only makes it smaller.
  if (releaseSize(files, constants.Z_BEST_SPEED) <= limit) return [];
  const size = releaseSize(files);
  if (size <= limit) return [];
  return tooLarge(
    `the chart would take about ${size} bytes of Helm's release Secret, which has room for ${limit}; its largest file is ${largest}`,
  );
}
