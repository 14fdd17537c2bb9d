// `npm run bench -- [ROW...] [CRD_FOLDER...]`: crdgen beside its peers, each as a whole process.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { describeResult, describeRun, isMet } from './report.js';
import type { Row, Settings } from './row.js';
import { clients, kinds, kindsGrowth, memory, version, watch } from './rows/build.js';
import { churn } from './rows/churn.js';
import { controller, controllerGrowth } from './rows/controller.js';
import { repository, validate, validateGrowth, validateThreads } from './rows/validate.js';
import { webhook } from './rows/webhook.js';

const ROWS = new Map<string, Row>([
  ['clients', clients],
  ['kinds', kinds],
  ['watch', watch],
  ['version', version],
  ['validate', validate],
  ['repository', repository],
  ['controller', controller],
  ['webhook', webhook],
  ['memory', memory],
  ['kinds-growth', kindsGrowth],
  ['validate-threads', validateThreads],
  ['validate-growth', validateGrowth],
  ['controller-growth', controllerGrowth],
  ['churn', churn],
]);

const USAGE = `Usage: npm run bench -- [ROW...] [CRD_FOLDER...] [--runs 5] [--scale 1]

${[...ROWS].map(([name, row]) => `  ${name.padEnd(19)}${row.summary}${row.isLong ? ' (only when named)' : ''}`).join('\n')}

Without a folder, the rows make their own CRDs. --scale multiplies the numbers of kinds, manifests, objects and minutes.
Exits 1 when a target is missed, and 2 when a run fails or gives wrong output.`;

function readArguments(): { names: string[]; settings: Settings } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { runs: { type: 'string' }, scale: { type: 'string' }, help: { type: 'boolean' } },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const [runs, scale] = [Number(values.runs ?? 5), Number(values.scale ?? 1)];
  if (!Number.isInteger(runs) || runs < 1 || !(scale > 0)) throw new Error('--runs and --scale must be above 0.');

  // npm runs a script in the package's folder, wherever it was called.
  const resolve = (folder: string): string => path.resolve(process.env.INIT_CWD ?? '.', folder);
  const crdFolders = positionals.filter((word) => !ROWS.has(word)).map(resolve);
  const missing = crdFolders.find((folder) => !fs.existsSync(folder));
  if (missing) throw new Error(`${missing} is neither a row nor a folder.`);

  const named = positionals.filter((word) => ROWS.has(word));
  const usual = [...ROWS].filter(([, row]) => !row.isLong).map(([name]) => name);
  return { names: named.length > 0 ? named : usual, settings: { runs, scale, crdFolders } };
}

async function main(): Promise<number> {
  const { names, settings } = readArguments();
  console.log(describeRun(settings));
  let status = 0;
  for (const [name, row] of [...ROWS].filter(([candidate]) => names.includes(candidate))) {
    try {
      const result = await row.measure(settings);
      console.log(describeResult(name, result));
      if (!result.targets.every(isMet)) status = Math.max(status, 1);
    } catch (error) {
      console.error(`## ${name} failed\n\n${(error as Error).message}\n`);
      status = 2;
    }
  }
  return status;
}

// Exiting in this way runs the handlers that end our programs and remove their files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(2));

try {
  process.exit(await main());
} catch (error) {
  console.error(`${(error as Error).message}\n\n${USAGE}`);
  process.exit(2);
}
