// A Markdown reference per kind, for the people who use the API.
import type { CrdVersion } from '../../../lib/validator/crd.js';
import { schemaOf, singularOf, type Api } from '../../model/api.js';
import { sortedBy } from '../../model/order.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { markdownCode, markdownCodeBlock, markdownTable, markdownText } from '../markdown.js';
import { fieldSections } from './fields.js';

const cell = (text: string): string => markdownCode(text, { inTable: true });

function fileNameOf({ crd }: Api): string {
  return `${crd.spec.group}_${crd.spec.names.plural}.md`;
}

function page(path: string, blocks: string[]): OutputFile {
  return {
    path: `docs/${path}`,
    text: `${[`<!-- ${GENERATED_NOTICE} -->`, ...blocks].filter(Boolean).join('\n\n')}\n`,
  };
}

export function emitReference(api: Api, samples: readonly OutputFile[]): OutputFile {
  const { group, names, scope, versions } = api.crd.spec;
  const list = (words: string[] = []): string => words.map(cell).join(', ');
  const summary = markdownTable(
    ['Group', 'Scope', 'Plural', 'Short names', 'Categories'],
    [[cell(group), scope, cell(names.plural), list(names.shortNames), list(names.categories)]],
  );
  const sampleOf = ({ name }: CrdVersion): string | undefined =>
    samples.find(({ path }) => path === `samples/${group}_${name}_${singularOf(api.crd)}.yaml`)?.text;
  const sections = versions.flatMap((version) => versionSection(api, version, sampleOf(version)));
  return page(fileNameOf(api), [`# ${markdownText(names.kind)}`, summary, ...sections]);
}

export function emitReferenceIndex(apis: readonly Api[]): OutputFile {
  const rows = sortedBy(apis, fileNameOf).map((api) => {
    const { group, names, versions } = api.crd.spec;
    const link = `[${markdownText(names.kind)}](${encodeURIComponent(fileNameOf(api))})`;
    return [link, cell(group), versions.map(({ name }) => cell(name)).join(', ')];
  });
  return page('README.md', ['# API reference', markdownTable(['Kind', 'Group', 'Versions'], rows)]);
}

function versionSection({ crd }: Api, version: CrdVersion, sample: string | undefined): string[] {
  const { status, scale } = version.subresources ?? {};
  const facts = [
    version.deprecated && `**Deprecated.** ${markdownText(version.deprecationWarning ?? '')}`.trimEnd(),
    !version.served && 'This version is not served.',
    version.storage && crd.spec.versions.length > 1 && 'Objects are stored in this version.',
    status && 'Status is written through the `/status` subresource.',
    scale && `\`kubectl scale\` sets ${markdownCode(scale.specReplicasPath)}.`,
    version.selectableFields?.length &&
      `Field selectors can use ${version.selectableFields.map(({ jsonPath }) => markdownCode(jsonPath.slice(1))).join(', ')}.`,
  ];
  const columns = (version.additionalPrinterColumns ?? []).map(({ name, jsonPath, priority }) => [
    markdownText(name) + (priority ? ' (with `-o wide`)' : ''),
    cell(jsonPath),
  ]);
  return [
    `## ${markdownText(`${crd.spec.group}/${version.name}`)}`,
    markdownText(schemaOf(version).description ?? ''),
    facts.filter(Boolean).join(' '),
    ...fieldSections(schemaOf(version), version.name),
    ...(columns.length > 0 ? ['### Columns', markdownTable(['Column', 'Path'], columns)] : []),
    ...(sample ? ['### Sample', markdownCodeBlock(sample.replace(/^(#.*\n)+/, ''), 'yaml')] : []),
  ];
}
