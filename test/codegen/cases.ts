// Each case is some APIs and a probe that must compile beside their generated code. The probe sees their index as
// `api`, and `// @ts-expect-error` marks what must not compile.
import { apiOf, integer, list, literal, map, named, noted, object, open, string } from './support.js';

const thing = (spec, options?) => apiOf('Thing', { spec }, options);
const cut = (typeName) => noted({ typeName, recursionCut: true }, { type: 'object', ...open });
const route = (inner) =>
  named('Route', object({ weight: { ...integer, default: 1 }, routes: list(inner) }, { required: ['weight'] }));
const arm = (type, properties) =>
  object({ type: literal(type), ...properties }, { required: ['type', ...Object.keys(properties)] });
const address = (properties) => named('Address', object(properties));
const hostileText = 'a */ b /* c\u2028d\r\n@deprecated `${x}` \\ {{y}}\n@ts-expect-error';

export const CASES = {
  'defaults are present when read and optional when written': {
    apis: [
      apiOf(
        'Thing',
        {
          spec: object(
            { size: { ...integer, default: 1 }, ports: list(object({ protocol: { ...string, default: 'TCP' } })) },
            { required: ['size'], default: {} },
          ),
          status: object({ phase: string }, { default: {} }),
        },
        { root: { required: ['status'] } },
      ),
    ],
    probe: `
      const input: api.ThingInput = { apiVersion: 'example.com/v1', kind: 'Thing', metadata: {} };
      void ({ ...input, spec: { ports: [{}] } } satisfies api.ThingInput);
      declare const read: api.Thing;
      void (read satisfies api.ThingInput);
      void (read.spec.size satisfies number);
      void (read.spec.ports![0]!.protocol satisfies string);
      void (read.metadata.uid satisfies string);
      void api.applyThingDefaults(input).then((thing) => [thing.spec.size satisfies number, thing satisfies api.ThingInput]);
      void api.validateThing(1).then((verdict) => verdict.valid && (verdict.stored.spec.size satisfies number));
      // @ts-expect-error
      void api.applyThingDefaults(input).then((thing) => thing.metadata.uid satisfies string);
      // @ts-expect-error
      void read.status.phase;
      // @ts-expect-error
      void ({ ...input, kind: 'Other' } satisfies api.ThingInput);
      // @ts-expect-error
      void ({ ports: [{ notAField: 1 }] } satisfies api.ThingSpecInput);`,
  },
  'scalars, enums and nulls': {
    apis: [
      thing(
        object({
          port: { 'x-kubernetes-int-or-string': true, anyOf: [integer, string] },
          mode: { ...string, nullable: true, anyOf: [{ enum: ['a', "it's"] }] },
          neverNull: { ...string, nullable: true, enum: ['a', null] },
          levels: list({ ...integer, enum: [-1, 2, 'wrong type', 9007199254740993n] }),
          gaps: list({ ...string, nullable: true }),
          big: { ...integer, format: 'int64' },
          bounded: { ...integer, format: 'int64', minimum: 0, maximum: 9 },
        }),
      ),
    ],
    probe: `
      type Spec = Required<api.ThingSpec>;
      same<Spec['port'], number | string>(true);
      same<Spec['mode'], 'a' | "it's" | null>(true);
      same<Spec['neverNull'], 'a'>(true);
      same<Spec['levels'], (-1 | 2 | 9007199254740993n)[]>(true);
      same<Spec['gaps'], (string | null)[]>(true);
      same<Spec['big'], number | bigint>(true);
      same<Spec['bounded'], number>(true);`,
  },
  'data that the server keeps compiles, and data that it drops does not': {
    apis: [
      thing(
        object({
          anything: open,
          mixed: object({ known: string, closed: object({ a: string }) }, open),
          openItems: list(object({ known: string }), open),
          typeless: { properties: { known: string }, ...open },
          loose: { type: 'object', additionalProperties: true },
          byName: map(list(object({ a: string }))),
          empty: { type: 'object' },
          embedded: object({ metadata: { type: 'object' } }, { 'x-kubernetes-embedded-resource': true }),
        }),
      ),
    ],
    probe: `
      void ({
        anything: [null, { a: 1 }],
        mixed: { known: 'a', other: { b: null } },
        openItems: [{ known: 'a', other: 1 }],
        typeless: 5,
        loose: { a: 1, b: {}, c: [null] },
        byName: { x: [{ a: 'a' }] },
        empty: {},
        embedded: { apiVersion: 'v1', kind: 'Pod', metadata: { labels: { a: 'b' }, creationTimestamp: null } },
      } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ mixed: { closed: { notAField: 1 } } } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ empty: { notAField: 1 } } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ loose: { a: { notAField: 1 } } } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ typeless: { known: 1 } } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ embedded: { kind: 'Pod' } } satisfies api.ThingSpecInput);`,
  },
  'a spec need not be an object, or be there': {
    apis: [
      apiOf('Rows', { spec: list(object({ a: string }), { nullable: true }) }),
      apiOf('Bare', { data: object({ a: string }) }),
      apiOf('Free', {}, { root: open }),
    ],
    probe: `
      same<api.Rows['spec'], api.RowsSpec_Item[] | null | undefined>(true);
      same<api.Bare['data'], api.Bare_Data | undefined>(true);
      same<api.BareSpec | api.BareStatus, never>(true);
      void ({ apiVersion: 'example.com/v1', kind: 'Free', metadata: {}, spec: 1 } satisfies api.FreeInput);`,
  },
  'unions narrow': {
    apis: [
      thing(
        object({
          sources: list(
            noted(
              { arms: [arm('git', { url: string }), named('Bucket', arm('s3', { region: string }))] },
              object({ type: string, url: string, region: string }),
            ),
          ),
          plain: noted({ arms: [object({ a: string }, { required: ['a'] }), string] }, { ...open, nullable: true }),
        }),
      ),
    ],
    probe: `
      declare const source: api.ThingSpec_Sources;
      if (source.type === 'git') same<typeof source, api.ThingSpec_Sources_Git>(true);
      else same<typeof source, api.Bucket>(true);
      // @ts-expect-error
      void ({ type: 'git', region: 'x' } satisfies api.ThingSpec_Sources);
      same<Required<api.ThingSpec>['plain'], api.ThingSpec_Plain_A | string | null>(true);`,
  },
  'recursive types have no depth': {
    apis: [thing(object({ root: route(route(cut('Route'))), other: route(route(cut('Route'))) }))],
    probe: `
      same<api.Route['routes'], api.Route[] | undefined>(true);
      same<api.ThingSpec['other'], api.Route | undefined>(true);
      void ({ routes: [{ routes: [{ routes: [{ routes: [{}] }] }] }] } satisfies api.RouteInput);
      // @ts-expect-error
      void ({ routes: [{ routes: [{ routes: [{ notAField: 1 }] }] }] } satisfies api.RouteInput);`,
  },
  'built-in types are imported': {
    apis: [thing(object({ template: noted({ builtIn: { module: 'core/v1', name: 'PodTemplateSpec' } }, object({})) }))],
    probe: `
      import { Pod, type PodInput, type PodTemplateSpec } from 'crdgen/k8s/core/v1';
      import type { Client } from 'crdgen/runtime';
      same<api.ThingSpec['template'], PodTemplateSpec | undefined>(true);
      declare const template: Required<PodTemplateSpec>;
      void ({ apiVersion: 'v1', kind: 'Pod', ...template } satisfies PodInput);
      declare const pods: Client<typeof Pod>;
      void pods.getStatus('a').then((pod) => pod.spec.containers satisfies { name: string }[]);`,
  },
  'clients have the calls of their subresources and scope': {
    apis: [
      apiOf('Scaled', { status: object({ a: string }) }, { version: { subresources: { status: {}, scale: {} } } }),
      apiOf('Global', {}, { scope: 'Cluster' }),
    ],
    probe: `
      declare const connection: import('crdgen/runtime').Connection;
      void api.createScaledClient(connection).scale({ name: 'a', namespace: 'b' }, 1);
      void api.createScaledClient(connection).patchStatus('a', { a: 'x' });
      // @ts-expect-error
      void api.createGlobalClient(connection).getStatus('a');
      // @ts-expect-error
      void api.createGlobalClient(connection).list({ namespace: 'a' });`,
  },
  'kinds and types may be named like globals': {
    apis: ['Record', 'Object', 'Promise', 'Array', 'class', 'my-kind', 'Resource'].map((kind) =>
      apiOf(kind, { spec: object({ valueOf: map(string), a: named('Partial', object({ b: list(string) })) }) }),
    ),
    probe: `
      void ({ a: {} } satisfies api.ObjectSpecInput);
      void [api.Record.plural, api.Promise.plural, api.Class.plural, api.MyKind.plural];`,
  },
  'fields may be named anything': {
    apis: [
      thing(
        object(
          Object.fromEntries([
            ...['constructor', 'toString', 'hasOwnProperty', '__proto__', 'length', 'new', '$ref', '1', ''].map(
              (name) => [name, { ...string, description: hostileText }],
            ),
            ...[
              'foo-bar',
              'foo.bar',
              'fooBar',
              'FooBar',
              '\'"\\\n\u2028): (',
              'größe',
              '名前',
              '🙂',
              '[k: string]',
            ].map((name, index) => [name, object({ [`f${index}`]: { ...string, default: hostileText } })]),
          ]),
          { description: hostileText },
        ),
        { version: { deprecated: true, deprecationWarning: hostileText } },
      ),
    ],
    probe: `
      void ({} satisfies api.ThingSpecInput);
      void ({ constructor: 'a', new: 'a', 1: 'a', '': 'a', 'foo-bar': { f0: 'a' } } satisfies api.ThingSpecInput);
      void ({ fooBar: { f2: 'a' }, FooBar: { f3: 'a' }, größe: { f5: 'a' } } satisfies api.ThingSpecInput);
      void ({ ${JSON.stringify('\'"\\\n\u2028): (')}: { f4: 'a' } } satisfies api.ThingSpecInput);
      // @ts-expect-error
      void ({ constructor: 1 } satisfies api.ThingSpecInput);`,
  },
  "a source's names survive beside ours": {
    apis: [
      apiOf(
        'Step',
        {
          status: named('StepStatus', object({ applied: named('Settings', object({ a: string })) })),
          spec: named('Settings', object({ a: string })),
          input: named('StepInput', object({ b: string })),
          task: named('Task', object({ c: { ...string, default: '' }, d: named('TaskInput', object({ e: string })) })),
          first: named('Ref', object({ f: string })),
          second: named('Ref', object({ g: string })),
          engine: named('Engine', { ...string, enum: ['a', 'b'] }),
        },
        { root: named('StepV1', {}) },
      ),
    ],
    probe: `
      same<api.StepSpec, api.Settings>(true);
      same<api.StepV1, api.Step>(true);
      same<api.StepInput['kind'], 'Step'>(true);
      same<keyof api.Step_Input | keyof api.TaskInput | keyof api.Ref | keyof api.Step_Second, 'b' | 'e' | 'f' | 'g'>(true);
      same<api.Engine, 'a' | 'b'>(true);`,
  },
  'kinds whose names clash share an index': {
    apis: [
      apiOf('Realm', { spec: named('Spec', object({ home: address({ city: string }) })) }),
      apiOf('RealmClient', { spec: named('Spec', object({ work: address({ city: string }) })) }),
      apiOf('RealmStatus', { spec: object({ a: string }) }),
    ],
    probe: `
      import type { RealmClient, Spec } from './realm.client.js';
      same<keyof Spec | keyof api.RealmSpec, 'home'>(true);
      same<keyof api.Address, 'city'>(true);
      same<api.RealmClient['kind'] | api.RealmStatus['kind'], 'RealmClient' | 'RealmStatus'>(true);
      same<ReturnType<typeof api.createRealmClient>, RealmClient>(true);
      // @ts-expect-error
      export type Ambiguous = api.Spec;`,
  },
};
