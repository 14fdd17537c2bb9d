// Formats and column paths, which can be put to the server hundreds at a time.
import { once } from 'node:events';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { createValidator } from '../../../lib/validator/index.js';
import { parseColumnPath } from '../../../lib/validator/json-path.js';
import { Random } from '../../support/random.js';
import { crdOf, resourceOf } from '../support.js';
import { FORMAT_EXAMPLES, withTypos } from './formats.js';
import { collectionPath, DRY_RUN, inParallel, install } from './server.js';

/** The strings on which we and the server differ, of `count` for each format. */
export async function compareFormats(plane, seed: number, count: number): Promise<string[]> {
  const random = new Random(seed);
  const lists = Object.keys(FORMAT_EXAMPLES).map((format) => [
    format,
    { type: 'array', items: { type: 'string', format } },
  ]);
  const crd = crdOf({ type: 'object', properties: Object.fromEntries(lists) }, { group: 'formats.example.com' });
  await install(plane, crd);
  const disagreements: string[] = [];
  await inParallel(Object.entries(FORMAT_EXAMPLES), 32, async ([format, examples]) => {
    const texts = [...new Set(random.list(count, count, () => withTypos(random, random.pick(examples))))];
    const object = resourceOf(crd, { spec: { [format]: texts } });
    const { body } = await plane.request('POST', collectionPath(crd) + DRY_RUN, object);
    const theirs = new Set(body.details?.causes.map(({ field }) => field));
    const ours = new Set(
      createValidator(crd)
        .validate(object)
        .errors.map(({ path }) => path),
    );
    for (const [i, text] of texts.entries()) {
      const path = `spec.${format}[${i}]`;
      if (theirs.has(path) === ours.has(path)) continue;
      disagreements.push(`${format}: the server ${theirs.has(path) ? 'refuses' : 'takes'} ${JSON.stringify(text)}`);
    }
  });
  return disagreements;
}

const COLUMN_PATHS = [
  '.spec.a',
  '.status.conditions[?(@.type=="Ready")].status',
  ".a[?(@.b != 'c)')]",
  '.a[?(@.b>1.5)].c[?(@.d)]',
  '.a[*].b[0][-1:2:1]',
  ".metadata.labels['a\\.b/c']",
  ".a['b','c']..d.*",
];

export function randomColumnPath(random: Random): string {
  return `.${withTypos(random, random.pick(COLUMN_PATHS).slice(1), ' .[]()?@$*\'"\\,:=<-1a{}é')}`;
}

/** The paths that only one side can parse. Each is the only column of a version, which lacks it if it does not. */
export async function compareColumnPaths(plane, seed: number, count: number): Promise<string[]> {
  const random = new Random(seed);
  const paths = [...new Set(random.list(count, count, () => randomColumnPath(random)))];
  const crd = crdOf({ type: 'object' }, { group: 'columns.example.com' });
  crd.spec.versions = paths.map((jsonPath, i) => ({
    ...crd.spec.versions[0],
    name: `v${i + 1}`,
    storage: i === 0,
    additionalPrinterColumns: [{ name: 'Tried', type: 'string', jsonPath }],
  }));
  await install(plane, crd);
  const disagreements: string[] = [];
  for (const [i, path] of paths.entries()) {
    const table = await tableOf(plane, collectionPath(crd, `v${i + 1}`));
    const parses = table.columnDefinitions.some(({ name }) => name === 'Tried');
    if (parses === (parseColumnPath(path).error === undefined)) continue;
    disagreements.push(`the server ${parses ? 'parses' : 'cannot parse'} ${path}`);
  }
  return disagreements;
}

async function tableOf({ url, ca, token }, path: string) {
  const headers = { authorization: `Bearer ${token}`, accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };
  const [response] = await once(https.get(url + path, { ca, headers }), 'response');
  return json(response) as Promise<any>;
}
