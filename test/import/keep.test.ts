// What makes imported sources worth keeping: shared and built-in types, telling names, and a conversion's address.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { importCrds } from '../../generator/import/index.js';
import { crdgen, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { builtCrds, essenceOf, typeErrorsIn } from './support.js';

const test = suite('imported sources to keep');
const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

function crdOf(kind: string, fields: object, group = 'example.com'): any {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: object({ spec: object(fields) }) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

async function imported(crds: any[], options = {}, cwd = temporaryFolder()) {
  const given = crds.map((crd) => ({ file: 'given.json', text: JSON.stringify(crd) }));
  const result = await importCrds({ crds: given, to: 'ts', cwd, ...options });
  assert.equal(
    result.diagnostics.filter(({ severity }) => severity === 'error'),
    [],
  );
  const built = await builtCrds(
    cwd,
    crds.map(({ metadata }) => metadata.name),
  );
  return { ...result, cwd, built, sources: readFiles(path.join(cwd, 'schemas')) };
}

const tls = object({
  cert: { type: 'string', format: 'byte' },
  ciphers: { type: 'array', items: { type: 'string', minLength: 1 } },
});

for (const to of ['ts', 'json-schema'] as const) {
  const extension = to === 'ts' ? 'ts' : 'yaml';

  test(`${to}: a type that several kinds have is written once`, async () => {
    const crds = [
      crdOf('Door', { tls, own: object({ a: text }) }),
      crdOf('Gate', { tls, b: text }, 'sub.example.com'),
      crdOf('Far', { tls }, 'other.org'),
    ];
    const { sources, built, files } = await imported(crds, { to });
    assert.equal(built.map(essenceOf), crds.map(essenceOf));
    assert.equal(
      Object.keys(sources).filter((file) => sources[file].includes('ciphers')),
      [`example.com/shared.${extension}`, `other.org/v1/far.${extension}`],
    );
    if (to === 'ts') assert.equal(typeErrorsIn(files), []);
  });

  test(`${to}: keywords on the wrong type come back`, async () => {
    const crd = crdOf('Odd', {
      list: { type: 'array', items: text, required: ['name'] },
      objects: { type: 'array', items: object({ name: text }), required: ['name'], properties: { name: text } },
      word: { type: 'string', required: ['a'], items: text, minItems: 1, additionalProperties: text },
      thing: object({ a: text }, { items: text, maxLength: 1 }),
      map: { type: 'object', additionalProperties: text, required: ['a'] },
    });
    assert.equal(essenceOf((await imported([crd], { to })).built[0]), essenceOf(crd));
  });

  test(`${to}: a conversion webhook keeps its address, and the operator serves none`, async () => {
    const service = { namespace: 'old', name: 'hooks', path: '/convert', port: 9443 };
    const crds = [{ service, caBundle: 'YQ==' }, { url: 'https://hooks.example.com/a=b' }].map(
      (clientConfig, index) => {
        const crd = crdOf(['Door', 'Gate'][index], { a: text });
        crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v2', storage: false });
        crd.spec.conversion = {
          strategy: 'Webhook',
          webhook: { clientConfig, conversionReviewVersions: ['v1', 'v1beta1'] },
        };
        return crd;
      },
    );
    const { built, cwd } = await imported(crds, { to });
    assert.equal(
      built.map(({ spec }) => spec.conversion),
      crds.map(({ spec }) => spec.conversion),
    );
    writeFiles(cwd, { 'crdgen.config.yaml': '' });
    const { ok, stubs } = await build({ cwd });
    assert.equal([ok, stubs.filter((file) => file.includes('conversion'))], [true, []]);
  });

  test(`${to}: copies of built-in types become imports, and the changes are told`, async () => {
    const source = `import type { PodTemplateSpec, Toleration } from 'crdgen/k8s/core/v1';
      /** @crd example.com/v1 */
      export interface Pool { spec: { /** Runs it. */ template: PodTemplateSpec; older: Toleration[]; wider: Toleration } }`;
    const [crd] = await builtCrds(temporaryFolder({ 'schemas/pool.ts': source }), ['pools.example.com']);
    const fieldsOf = ({ spec }) => spec.versions[0].schema.openAPIV3Schema.properties.spec.properties;
    fieldsOf(crd).wider.properties.own = text;
    delete fieldsOf(crd).older.items.properties.operator.enum;
    const { replacements, built, sources } = await imported([crd], { to, builtInTypes: true });
    assert.equal(
      replacements.map(({ path, name, changes }) => [path, name, changes.map((change) => change.path)]),
      [
        ['spec.template', 'PodTemplateSpec', []],
        ['spec.older[*]', 'Toleration', ['.operator']],
      ],
    );
    assert.equal(fieldsOf(built[0]).template, fieldsOf(crd).template);
    assert.equal(fieldsOf(built[0]).wider, fieldsOf(crd).wider);
    assert.not.match(Object.values(sources).join(), 'containers');
    if (to !== 'ts') return;
    const { stdout } = crdgen(['import', '-', '--built-in-types'], {
      cwd: temporaryFolder(),
      input: JSON.stringify(crd),
    });
    assert.match(stdout, /v1 spec.older\[\*\]\n +risky +Toleration.operator: now allows only/);
  });
}

test("a later import leaves an earlier one's shared types alone", async () => {
  const first = [crdOf('Door', { tls }), crdOf('Gate', { tls, a: text })];
  const { cwd, sources } = await imported(first);
  const other = object({ b: text });
  await imported([crdOf('Wall', { other }), crdOf('Roof', { other, a: text })], { force: true }, cwd);
  assert.is(readFiles(path.join(cwd, 'schemas'))['example.com/shared.ts'], sources['example.com/shared.ts']);
  await imported(first, { force: true }, cwd);
  assert.equal(fs.readdirSync(path.join(cwd, 'schemas/example.com')).sort(), ['shared-2.ts', 'shared.ts', 'v1']);
});

test('a shape with unrelated uses is named for what it holds', async () => {
  const [named, address] = [object({ name: text }), object({ host: text, port: text })];
  const probe = object({ path: text });
  const fields = {
    cluster: named,
    authQuerySecret: named,
    primary: address,
    proxy: address,
    livenessProbe: probe,
    startupProbe: probe,
  };
  const [source] = Object.values((await imported([crdOf('Pooler', fields)])).sources);
  for (const line of ['authQuerySecret?: LocalObjectReference;', 'proxy?: HostAndPort;', 'startupProbe?: Probe;'])
    assert.match(source, line);
});

test.run();
