// `index.ts` of one group and version. No name is ever changed to settle a clash between kinds: one that would be
// ambiguous stays in its kinds' own modules, so that an import cannot quietly come to mean another type.
import { type Diagnostic, warning } from '../../model/diagnostic.js';
import { sortedBy } from '../../model/order.js';
import { type Emitted, GENERATED_NOTICE } from '../../model/output.js';
import { stringLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import type { KindModule } from './kind-module.js';

/** When two kinds export one name, the higher rank has it. */
const RANK = { other: 0, promised: 1, input: 2, kind: 3 };
const PROMISED_SUFFIXES = ['Spec', 'SpecInput', 'Status', 'StatusInput', 'Client', 'Defaulted'];

export function indexModule(folder: string, unsorted: readonly KindModule[]): Emitted {
  const modules = sortedBy(unsorted, ({ specifier }) => specifier);
  const withheld = new Map(modules.map((module) => [module, new Map<string, 'ambiguous' | 'repeated'>()]));
  const diagnostics: Diagnostic[] = [];

  for (const [name, rivals] of sharedNames(modules)) {
    const owner = ownerOf(name, rivals);
    for (const module of rivals.filter((rival) => rival !== owner)) {
      const isRepeat = owner?.types.get(name) === module.types.get(name) && rankOf(name, module) === RANK.other;
      withheld.get(module)?.set(name, isRepeat ? 'repeated' : 'ambiguous');
      if (rankOf(name, module) > RANK.other) diagnostics.push(nameTaken(name, module));
    }
  }

  const entries = [...withheld].map(([module, names]) => ({
    specifier: stringLiteral(module.specifier),
    whole: names.size === 0,
    ambiguous: [...names.keys()].filter((name) => names.get(name) === 'ambiguous').sort(),
    listed: names.size === 0 ? [] : exportList(module, names),
  }));
  const text = renderTemplate('clients/index.ts', { notice: GENERATED_NOTICE, modules: entries });
  return { files: [{ path: `${folder}/index.ts`, text }], diagnostics };
}

const functionsOf = ({ names }: KindModule): string[] => [names.createClient, names.validate, names.applyDefaults];

function sharedNames(modules: readonly KindModule[]): [string, KindModule[]][] {
  const exporters = new Map<string, KindModule[]>();
  for (const module of modules) {
    for (const name of [...module.types.keys(), ...functionsOf(module)]) {
      const others = exporters.get(name);
      if (others) others.push(module);
      else exporters.set(name, [module]);
    }
  }
  return [...exporters].filter(([, rivals]) => rivals.length > 1);
}

function rankOf(name: string, { names }: KindModule): number {
  if (name === names.kind) return RANK.kind;
  if (name === names.input) return RANK.input;
  return PROMISED_SUFFIXES.some((suffix) => name === names.kind + suffix) ? RANK.promised : RANK.other;
}

function ownerOf(name: string, rivals: readonly KindModule[]): KindModule | undefined {
  const highest = rivals.reduce((rank, module) => Math.max(rank, rankOf(name, module)), RANK.other);
  const [first, ...others] = rivals.filter((module) => rankOf(name, module) === highest);
  const signature = first?.types.get(name);
  const agree = others.every((other) => signature !== undefined && other.types.get(name) === signature);
  return agree ? first : undefined;
}

function exportList(module: KindModule, withheld: ReadonlyMap<string, unknown>): string[] {
  const isExported = (name: string): boolean => !withheld.has(name);
  const values = [module.names.kind, ...functionsOf(module)].filter(isExported);
  const types = [...module.types.keys()].filter((name) => name !== module.names.kind && isExported(name)).sort();
  return [...values, ...types.map((name) => `type ${name}`)];
}

function nameTaken(name: string, { api, folder, specifier }: KindModule): Diagnostic {
  return warning(
    'export-name-taken',
    api.locate(['spec', 'names', 'kind']),
    `${folder}/index.ts does not export the ${name} of ${api.crd.spec.names.kind}: another kind has that name.`,
    `Import it from ${specifier} in that folder.`,
  );
}
