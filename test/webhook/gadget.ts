// A kind in three versions: v1 (stored) has `spec.grams`, v2 `spec.kilograms`, and v3 `spec.weight.grams`.
import { defineConversion } from '../../lib/runtime/webhook/index.js';

const descriptor = (version): any => ({
  group: 'example.com',
  version,
  kind: 'Gadget',
  plural: 'gadgets',
  scope: 'Namespaced',
  subresources: [],
});
export const [GadgetV1, GadgetV2, GadgetV3] = ['v1', 'v2', 'v3'].map(descriptor);

export const gadgetCrd: any = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'gadgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Gadget', plural: 'gadgets', singular: 'gadget' },
    versions: ['v1', 'v2', 'v3'].map((name) => ({
      name,
      served: true,
      storage: name === 'v1',
      schema: {
        openAPIV3Schema: {
          type: 'object',
          properties: { spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      },
    })),
  },
};

export const gadget = (name, spec = {}, metadata = {}, version = 'v1') => ({
  apiVersion: `example.com/${version}`,
  kind: 'Gadget',
  metadata: { name, ...metadata },
  spec,
});

export const kilograms = defineConversion({
  for: GadgetV2,
  storage: GadgetV1,
  toStorage: async ({ spec }: any) => {
    if (spec.kilograms === 'many') throw new Error('many is not a weight');
    return { spec: { grams: spec.kilograms * 1000 } };
  },
  fromStorage: ({ spec }: any) => ({ spec: { kilograms: spec.grams / 1000 } }),
});

export const nested = defineConversion({
  for: GadgetV3,
  storage: GadgetV1,
  toStorage: ({ spec }: any) => ({ spec: spec.weight }),
  fromStorage: ({ spec }: any) => ({ spec: { weight: spec } }),
});
