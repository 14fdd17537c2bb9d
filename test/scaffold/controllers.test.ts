// Controllers' declarations are read without being run.
import path from 'node:path';
import * as assert from 'uvu/assert';
import { descriptorModules } from '../../generator/emit/clients/descriptors.js';
import { emitOperator } from '../../generator/emit/deploy.js';
import { grantsOf, rulesOf } from '../../generator/emit/rbac/rules.js';
import { readControllers } from '../../generator/sources/controllers/index.js';
import { suite } from '../support/suite.js';
import { apiOf, configWith } from './support.js';

const test = suite('reading controllers');
const apis = [apiOf('Order'), apiOf('Shelf', { scope: 'Cluster', subresources: {} })];

const IMPORTS = `import { defineController } from 'crdgen/runtime';
import { ConfigMap, Pod, Secret } from 'crdgen/k8s/core/v1';
import { Order, Shelf } from '../generated/clients/example.com/v1/index.js';
`;
const declaring = (fields, before = '') => ({
  'controllers/order.ts': `${IMPORTS}${before}\nexport default defineController({ ${fields}, reconcile() {} });`,
});

async function read(files, operator = {}) {
  const config = await configWith({ name: 'shop', ...operator }, files);
  const { controllers, diagnostics } = await readControllers(descriptorModules(apis, config), config);
  return {
    rules: rulesOf(controllers.flatMap(grantsOf)).map(({ resources, verbs }) => `${resources}: ${verbs}`),
    faults: diagnostics.map(({ file, line, code, message }) => `${path.basename(file)}:${line} ${code} ${message}`),
    wiring: emitOperator(apis, controllers, config).files[0].text,
  };
}

const ORDER_RULES = ['orders: get,list,watch', 'orders/status: get,update,patch'];

test('gives each part of a declaration its verbs, and no more', async () => {
  assert.equal((await read(declaring('for: Order, finalizer: undefined'))).rules, ORDER_RULES);
  assert.equal((await read(declaring('for: Shelf'))).rules, ['shelfs: get,list,watch']);

  const { rules, faults } = await read(
    declaring(`for: Order, owns: [Pod], watches: [{ resource: ConfigMap, map: () => [] }],
      uses: [{ resource: Secret, verbs: ['get'] }, { resource: Pod, subresource: 'log', verbs: ['get'] }],
      finalizer: { name: 'example.com/x', finalize: (_, { recordEvent }) => recordEvent('Normal', 'A', 'b') }`),
  );
  assert.equal(faults, []);
  assert.equal(rules, [
    'configmaps: get,list,watch',
    'events: create,patch',
    'pods: get,list,watch,create,update,patch,delete',
    'pods/log: get',
    'secrets: get',
    'orders: get,list,watch,patch',
    'orders/finalizers: update',
    'orders/status: get,update,patch',
  ]);
});

test("grants what the runtime's typed calls need, under any name, and nothing for a mere import or namesake", async () => {
  const rulesWith = async (code) => (await read(declaring('for: Order', code))).rules.slice(0, -ORDER_RULES.length);
  const used = `import { podLogs as logs, evictPod } from 'crdgen/runtime';
    import * as runtime from 'crdgen/runtime';
    const helper = (c) => [logs(c, 'a'), { evictPod }, runtime.execInPod(c, 'a', ['ls'])];
    const { serviceAccountToken } = runtime;
    serviceAccountToken();`;
  assert.equal(await rulesWith(used), [
    'pods/eviction: create',
    'pods/exec: get,create',
    'pods/log: get',
    'serviceaccounts/token: create',
  ]);
  assert.equal(await rulesWith("import { podLogs } from 'crdgen/runtime'; function evictPod() {} evictPod();"), []);
});

test('follows constants, spreads, renamed imports, path aliases and re-exports, and runs nothing', async () => {
  const { rules, faults } = await read({
    'tsconfig.json': '{"compilerOptions": {"paths": {"@/*": ["./*"]}}} // a comment',
    'lib/kinds.ts': `export { Order as Main } from '@/generated/clients/example.com/v1/order.client.js';
      export * as core from 'crdgen/k8s/core/v1';
      export const verbs = ['get', \`list\`] as const;
      export const Widget = { group: 'other.io', plural: 'widgets', scope: 'Namespaced', subresources: [] };`,
    'generated/clients/example.com/v1/order.client.ts': 'stale, and not even TypeScript',
    'controllers/order.ts': `\ufeffimport * as runtime from 'crdgen/runtime';\r
      import { core, Main, verbs, Widget } from '../lib/kinds.js';\r
      process.exit(3);\r
      const { defineController } = runtime;\r
      const shared = { uses: [{ resource: core.Secret, verbs }] } satisfies object;\r
      const reading = () => [{ resource: Widget, verbs: ['watch'] }];\r
      export const orders = defineController({ ...shared, 'for': Main!, uses: [...shared.uses, ...reading()] });`,
  });
  assert.equal(faults, []);
  assert.equal(rules, ['secrets: get,list', ...ORDER_RULES, 'widgets: watch']);
});

test('reads an owned kind that has options', async () => {
  const plain = await read(declaring('for: Order, owns: [Pod]'));
  const { rules, faults } = await read(
    declaring('for: Order, owns: [{ resource: Pod, optional: true, transform: (pod) => pod }]'),
  );
  assert.equal([faults, rules], [[], plain.rules]);
});

test('names the file and line of all that cannot be read', async () => {
  const cases = [
    ['for: Order, owns: process.env.A ? [Pod] : []', '', 'cannot read `process.env.A ? [Pod] : []` as a list'],
    ['for: Order, owns', 'let owns = [Pod];', 'cannot read `owns` as a list'],
    ['for: Order, owns: [Pod].map((kind) => kind)', '', 'as a list'],
    ['for: Order, owns: a', 'const a = [...b], b = [...a];', 'within the limits of 100 levels'],
    ['for: Order, ...load()', '', 'cannot read `load()` as an object'],
    ['for: Order, [key]: [Pod]', '', 'cannot read `key` as a string'],
    ['for: Order, uses: [{ resource: Pod }]', '', 'as an object with `verbs`'],
    ['for: Other', "import { Other } from 'some-package';", 'cannot read `Other` as the descriptor of a kind'],
    ['for: Gone', "import { Gone } from '../generated/clients/example.com/v1/gone.client.js';", '`Gone`'],
    ['for: pick(Pod)', 'const pick = (Order) => Order;', 'cannot read `pick(Pod)`'],
    ['owns: []', '', 'as an object with `for`'],
    ['for: Order, owns: [', '', "',' expected"],
  ];
  for (const [fields, before, expected] of cases) {
    const { faults, rules } = await read(declaring(fields, before));
    assert.equal([faults.length, rules], [1, []], fields);
    assert.match(faults[0], /^order.ts:[45] unreadable-controller/);
    assert.match(faults[0], expected);
  }
  assert.is((await read(declaring('for: a(), owns: [b(), Pod], uses: c()'))).faults.length, 3);
});

test('refuses a list that doubles at every level', async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `const l${n + 1} = [...l${n}, ...l${n}];`).join(' ');
  const { faults } = await read(declaring('for: Order, owns: l40', `const l0 = [Pod]; ${levels}`));
  assert.match(faults[0], '100000 steps');
});

test('wires each exported controller once, and warns of one that is not exported', async () => {
  const { wiring, faults, rules } = await read({
    ...declaring('for: Order'),
    'controllers/order.test.ts': `${IMPORTS} export const fake = defineController({ for: Secret });`,
    'controllers/zone.ts': "export { default as again } from './order.js';",
    "controllers/it's.ts": `${IMPORTS} const make = () => defineController({ for: Shelf });
      export const shelves = make();
      export function later(database) { return defineController({ for: ConfigMap }); }
      const forgotten = defineController({ for: Order });`,
  });
  assert.equal(wiring.match(/^import (?!type).*/gm), [
    "import { shelves as itSShelves } from '../controllers/it\\'s.js';",
    "import orderController from '../controllers/order.js';",
  ]);
  assert.equal(faults, ["it's.ts:7 controller-not-exported the operator will not run this controller"]);
  assert.equal(rules, ['configmaps: get,list,watch', ...ORDER_RULES, 'shelfs: get,list,watch']);
});

test('looks where the config says, and nowhere without an operator', async () => {
  const files = { 'src/order.ts': declaring('for: Order')['controllers/order.ts'] };
  assert.equal((await read(files)).rules, []);
  assert.equal((await read(files, { controllers: ['src'] })).rules, ORDER_RULES);
  assert.match(await read(files, { controllers: ['absent'] }).then(() => '', String), 'UsageError');
  assert.equal((await readControllers(apis, await configWith({}, declaring('for: Order')))).controllers, []);
});

test.run();
